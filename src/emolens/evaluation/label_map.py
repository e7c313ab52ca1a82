"""Joining a file's labels to a model's."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from emolens.errors import InputError
from emolens.files import StrPath
from emolens.runtime.model import Model
from emolens.tables import ReadOptions, open_table
from emolens.tables.columns import list_names
from emolens.tables.label_cells import label_key, spell
from emolens.tables.labelled import Labelled

LabelMapSource = Mapping[Any, Any] | StrPath | None

LEAVE_OUT = "-"
_EXAMPLE = '{"happy": "joy", "other": null}'


def read_label_map(source: LabelMapSource) -> dict[str, str | None]:
    """What each label, by its `label_key`, counts as; None leaves it out.

    Args:
        source: A mapping, a JSON file or a table of two columns. A value is a label, None or "-";
            or a list of the labels that count as its key.
    """
    if source is None:
        return {}
    entries = (
        _read_entries(Path(source)) if isinstance(source, str | os.PathLike) else source.items()
    )
    renames: dict[str, str | None] = {}
    for name, value in entries:
        for old, new in [(v, name) for v in value] if isinstance(value, list) else [(name, value)]:
            if isinstance(new, dict) or (new is not None and not spell(new).strip()):
                raise InputError(
                    f"Expected a label for {old!r} in the label map, but it has {new!r}. "
                    f"Give one, or {LEAVE_OUT!r} to leave the label out."
                )
            target = None if new is None or spell(new).strip() == LEAVE_OUT else spell(new).strip()
            first = renames.setdefault(label_key(spell(old)), target)
            if label_key(first or "") != label_key(target or ""):
                raise InputError(
                    f"Expected each label once in the label map, but {old!r} counts as both "
                    f"{first or LEAVE_OUT!r} and {target or LEAVE_OUT!r}. Keep one."
                )
    return renames


def _read_entries(path: Path) -> Iterable[tuple[Any, Any]]:
    if path.suffix.lower() != ".json":
        # A header is read as one more entry, which matches no label.
        table = open_table(path, ReadOptions(header=False))
        if len(table.columns) != 2:
            raise InputError(
                f"Expected two columns in the label map {path}, a label and what it counts as, "
                f"but it has {len(table.columns)}. A JSON map's name must end in .json."
            )
        old, new = table.read().columns
        return [(name, spell(value)) for name, value in zip(old, new, strict=True)]
    try:
        # As tuples of pairs, so that a repeated key is seen and not silently replaced.
        pairs = json.loads(path.expanduser().read_bytes(), object_pairs_hook=tuple)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"Expected a label map like {_EXAMPLE} in {path}, but it cannot be read: {error}."
        ) from None
    if not isinstance(pairs, tuple) or any(isinstance(value, tuple) for _, value in pairs):
        raise InputError(
            f"Expected one flat object like {_EXAMPLE} in {path}, but it holds something else."
        )
    return pairs


@dataclass(frozen=True)
class Joining:
    """The labels on which a model is judged.

    Attributes:
        labels: The model's labels, after the map.
        data_columns: Where each of the data's labels goes among them; -1 if left out.
        model_columns: The same for each of the model's.
    """

    labels: list[str]
    data_columns: np.ndarray
    model_columns: np.ndarray

    @classmethod
    def of(cls, data: Labelled, model: Model, renames: Mapping[str, str | None]) -> Self:
        """Raises `InputError` if a label of the data matches none of the model's."""
        # A model's label that the map points at keeps its meaning, as in {"0": "1", "1": "0"}.
        targets = {label_key(target) for target in renames.values() if target}
        model_names = [
            label if label_key(label) in targets else renames.get(label_key(label), label)
            for label in model.labels
        ]
        spellings = {label_key(name): name for name in model_names if name}
        position = {key: index for index, key in enumerate(spellings)}

        def columns(names: list[str | None]) -> np.ndarray:
            return np.array([position.get(label_key(n), -1) if n else -1 for n in names])

        data_names = [renames.get(label_key(label), label) for label in data.labels]
        data_columns = columns(data_names)
        unmatched = np.flatnonzero((data_columns < 0) & data.targets.any(axis=0))
        _refuse_unmatched({data.labels[i]: data_names[i] for i in unmatched}, data, model)
        if (data_columns < 0).all():
            raise InputError("Expected a label to judge, but the label map leaves all of them out.")
        return cls(list(spellings.values()), data_columns, columns(model_names))

    def merge(self, values: np.ndarray, columns: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """`values` [rows, one side's labels] as [rows, joined labels]."""
        merged = np.zeros((len(values), len(self.labels)), values.dtype, order="F")
        for source, column in enumerate(columns):
            if column >= 0:
                combine(merged[:, column], values[:, source], out=merged[:, column])
        return merged


def _refuse_unmatched(names: Mapping[str, str | None], data: Labelled, model: Model) -> None:
    """Raise unless all of `names`, each label's name after the map, are left out on purpose."""
    if unmatched := {label: name for label, name in names.items() if name}:
        listed = (old if old == new else f"{old} (as {new})" for old, new in unmatched.items())
        example = json.dumps({next(iter(unmatched)): "LABEL"}, ensure_ascii=False)
        other_sets = [
            f" Or use --label-set {name}, which has them all."
            for name, each in model.manifest.label_sets.items()
            if name != model.label_set_name
            and set(map(label_key, data.labels)) <= set(map(label_key, each.labels))
        ]
        raise InputError(
            f"Expected the data's labels to be among those of the model {model.folder.name!r} "
            f"({list_names(model.labels)}), but these are not: {list_names(listed)}. Say what each "
            f"counts as with --label-map (label_map= in Python): a JSON file like {example}, "
            f"where null leaves a label out.{''.join(other_sets[:1])}"
        )
