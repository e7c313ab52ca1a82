"""Reads the user's training, validation and test data in one way."""

from collections.abc import Mapping
from typing import Any

from emolens.tables import ReadOptions
from emolens.tables.labelled import Labelled, read_labelled
from emolens.training.config import TrainConfig
from emolens.training.splits import Splits, split


def read_splits(
    data: Any,
    config: TrainConfig,
    *,
    validation: Any = None,
    test: Any = None,
    text_column: str | None = None,
    label_column: str | list[str] | None = None,
    context_columns: Mapping[str, str | None] | None = None,
    options: ReadOptions | None = None,
    whole_threads: bool = False,
) -> Splits:
    """Read, check and split. Each source is a path, a data frame or a `Labelled`."""
    named = {role: name for role, name in (context_columns or {}).items() if name is not None}

    def read(source: Any) -> Labelled:
        if isinstance(source, Labelled):
            return source
        return read_labelled(
            source,
            text_column=text_column,
            label_column=label_column,
            context_columns=named,
            options=options or ReadOptions(),
        )

    return split(
        read(data),
        config,
        validation=None if validation is None else read(validation),
        test=None if test is None else read(test),
        whole_threads=whole_threads,
    )
