"""Reads the user's training, validation and test data in one way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from emolens.conversations.times import parse_times
from emolens.errors import InputError
from emolens.tables import ReadOptions
from emolens.tables.labelled import Labelled, read_labelled
from emolens.tables.roles import USUAL_NAMES, RoleNames, same_names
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
    context_columns: RoleNames | None = None,
    day_first: bool | None = None,
    options: ReadOptions | None = None,
    whole_threads: bool = False,
) -> Splits:
    """Read, check and split. Each source is a path, a data frame or a `Labelled`."""
    named = {role: name for role, name in (context_columns or {}).items() if name is not None}
    # A time matters only to a conversation model, and must not outrank an id that was named.
    wants_time = whole_threads and not named.get("id")
    plain_names = {
        role: forms for role, forms in USUAL_NAMES.items() if role != "time" or wants_time
    }

    def read(source: Any, usual: Mapping[str, Sequence[str]]) -> Labelled:
        if isinstance(source, Labelled):
            return source
        rows = read_labelled(
            source,
            text_column=text_column,
            label_column=label_column,
            context_columns=named,
            usual_context=usual,
            options=options or ReadOptions(),
        )
        return _with_date_order(rows, day_first) if whole_threads else rows

    # Popped into the call, so that `split` can free these rows once it has copied them.
    rows = [read(data, plain_names)]
    columns = rows[0].context_columns
    return split(
        rows.pop(),
        config,
        validation=None if validation is None else read(validation, same_names(columns)),
        test=None if test is None else read(test, same_names(columns)),
        whole_threads=whole_threads,
        noticed=[role for role in columns if role not in named],
    )


def _with_date_order(rows: Labelled, day_first: bool | None) -> Labelled:
    """Settle day-first or month-first on all rows, since one side of a split may not tell."""
    if "time" not in rows.context:
        return rows
    parse_times(rows.context["time"], day_first=day_first)
    if day_first is None:
        try:
            parse_times(rows.context["time"], day_first=True)
        except InputError:
            return replace(rows, day_first=False)
    return replace(rows, day_first=day_first is not False)
