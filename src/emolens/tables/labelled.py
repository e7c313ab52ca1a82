"""Texts with their true labels, as training and evaluation read them."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emolens.errors import InputError
from emolens.tables.cells import cell_text
from emolens.tables.columns import list_names
from emolens.tables.label_cells import (
    CodedColumn,
    label_key,
    parse_flag_columns,
    parse_label_column,
)
from emolens.tables.label_columns import detect_label_columns, detect_texts, named_label_columns
from emolens.tables.reading import open_table
from emolens.tables.roles import RoleNames, find_roles
from emolens.tables.table import ReadOptions, Table
from emolens.text.cells import as_text
from emolens.text.fingerprints import fingerprints


@dataclass(frozen=True, eq=False)
class Labelled:
    """Labelled rows.

    Attributes:
        texts: One a row; "" for an empty cell.
        targets: [rows, labels]; which labels hold.
        labels: Names of the columns of `targets`.
        multi_label: Whether a row may have several labels, or none.
        row_numbers: Each row's number in its file, for messages.
        context: Raw cells by role: "thread", "author", "time", "id" or "parent".
        unlabelled: The rows whose label cells were empty. None are, unless this is given.
        notes: What a user should know of how the rows were read.
        context_columns: The name of the column that each role of `context` came from.
        day_first: Whether 01/02/2024, as a time in `context`, is in February.
    """

    texts: list[str] = field(repr=False)
    targets: NDArray[np.bool_] = field(repr=False)
    labels: list[str]
    multi_label: bool
    row_numbers: NDArray[np.int64] = field(repr=False)
    context: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    unlabelled: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool), repr=False)
    notes: list[str] = field(default_factory=list)
    context_columns: dict[str, str] = field(default_factory=dict)
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if not len(self.unlabelled):
            object.__setattr__(self, "unlabelled", np.zeros(len(self), bool))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        """Each text's hash for leak checks, made once and handed on by `take`."""
        return fingerprints(self.texts)

    def take(self, rows: ArrayLike) -> Self:
        """The rows at these positions, or where a boolean mask is true."""
        rows = np.asarray(rows)
        index = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        positions = index.tolist()
        taken = replace(
            self,
            texts=[self.texts[i] for i in positions],
            targets=self.targets[index],
            row_numbers=self.row_numbers[index],
            context={role: [cells[i] for i in positions] for role, cells in self.context.items()},
            unlabelled=self.unlabelled[index],
        )
        if "fingerprints" in vars(self):
            vars(taken)["fingerprints"] = self.fingerprints[index]
        return taken

    def with_labels(self, labels: Sequence[str]) -> Self:
        """The same rows, with `targets` in the order and spelling of `labels`.

        Raises:
            InputError: If a row has a label that is not among `labels`, whatever its case.
        """
        position = {label_key(label): index for index, label in enumerate(labels)}
        used = np.flatnonzero(self.targets.any(axis=0))
        columns = [position.get(label_key(self.labels[i]), -1) for i in used]
        if unknown := [i for i, column in zip(used, columns, strict=True) if column < 0]:
            raise InputError(
                f"Expected only the labels {list_names(labels)}, but found "
                f"{list_names(self.labels[i] for i in unknown)}, first in row "
                f"{self.row_numbers[self.targets[:, unknown[0]].argmax()]}. "
                "Spell the labels alike in every file, or remove those rows."
            )
        targets = np.zeros((len(self), len(labels)), bool)
        targets[:, columns] = self.targets[:, used]
        return replace(self, targets=targets, labels=list(labels))


def read_labelled(
    source: object,
    *,
    text_column: str | None = None,
    label_column: str | Sequence[str] | None = None,
    context_columns: RoleNames | None = None,
    usual_context: Mapping[str, Sequence[str]] | None = None,
    multi_label: bool | None = None,
    options: ReadOptions | None = None,
) -> Labelled:
    """Read every row of a labelled file or data frame.

    Args:
        source: A path, or a pandas or Polars data frame.
        text_column: The texts, if that is not obvious.
        label_column: One column whose cells name a label or list several; or one 0/1 column a
            label, as a list of names or with commas between.
        context_columns: A column's name for each role that `Labelled.context` should hold.
        usual_context: For the roles with no name given, patterns for the names to look for.
        multi_label: By default, true if any row has several labels or plainly none. False keeps
            every cell whole, whatever delimiters it holds.
        options: What the user said about the file.

    Raises:
        InputError: If the columns are not obvious, or do not hold texts and labels.
    """
    context_columns = context_columns or {}
    label_names = [label_column] if isinstance(label_column, str | int) else label_column or []
    table = open_table(
        source, options, expected=[text_column, *label_names, *context_columns.values()]
    )
    if not table.columns or not table.sample[0]:
        raise InputError(f"Expected labelled rows in {table.name}, but it has no rows.")
    roles = find_roles(table, context_columns, {})
    text_index, label_indices = _choose_columns(table, text_column, label_column, roles)
    roles = find_roles(table, context_columns, usual_context or {}, [text_index, *label_indices])

    texts: list[str] = []
    numbers = array("q")
    context: dict[str, list[Any]] = {role: [] for role in roles}
    columns = [CodedColumn(table.columns[index]) for index in label_indices]
    for batch in table.batches():
        texts.extend(map(as_text, map(cell_text, batch.columns[text_index])))
        numbers.extend(batch.rows)
        for column, index in zip(columns, label_indices, strict=True):
            column.extend(batch.columns[index])
        for role, index in roles.items():
            context[role].extend(batch.columns[index])

    if not any(map(str.strip, texts)):
        raise InputError(
            f"Expected texts in {table.columns[text_index]!r} of {table.name}, but every cell is "
            "empty. Choose another column with --text-column."
        )
    row_numbers = np.frombuffer(numbers, np.int64)
    columns = [column for column in columns if any(map(str.strip, column.cells))]
    parsed = (
        parse_label_column(columns[0], multi_label)
        if len(label_indices) == len(columns) == 1
        else parse_flag_columns(columns, row_numbers)
    )
    label_source = list_names(table.columns[index] for index in label_indices)
    if not parsed.targets.any():
        raise InputError(
            f"Expected labels in {label_source} of {table.name}, but no row has one. "
            "Fill them in, or choose another column with --label-column."
        )
    not_single = (parsed.targets.sum(axis=1) != 1) & ~parsed.unlabelled
    if multi_label is False and not_single.any():
        row = not_single.argmax()
        raise InputError(
            f"Expected one label a row in {table.name}, but row {row_numbers[row]} has "
            f"{parsed.targets[row].sum()}. Correct it, or read the file as multi-label."
        )
    notes = table.reading_notes() + parsed.notes
    if label_column is None and len(table.columns) > 2:
        notes.insert(
            0, f"Texts are from {table.columns[text_index]!r}, labels from {label_source}."
        )
    return Labelled(
        texts,
        parsed.targets,
        parsed.labels,
        bool(multi_label or not_single.any()),
        row_numbers,
        context,
        parsed.unlabelled,
        notes,
        {role: table.columns[index] for role, index in roles.items()},
    )


def _choose_columns(
    table: Table,
    text_column: str | None,
    label_column: str | Sequence[str] | None,
    roles: Mapping[str, int],
) -> tuple[int, list[int]]:
    labels = [] if label_column is None else named_label_columns(table, label_column)
    taken = {*labels, *roles.values()}
    text = detect_texts(table, taken) if text_column is None else table.find_column(text_column)
    if text in labels:
        raise InputError(
            f"Expected texts and labels in different columns, but {table.columns[text]!r} would "
            "be both. Check --text-column and --label-column."
        )
    return text, labels or detect_label_columns(table, {text, *roles.values()})
