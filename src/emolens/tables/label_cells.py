"""What label cells mean. Each distinct cell is read once, however many rows repeat it."""

import json
import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from emolens.errors import InputError
from emolens.tables.cells import cell_text, count_words
from emolens.tables.columns import list_names

MAX_LABELS = 1000
DELIMITERS = "|;,"
FLAG_SPELLINGS = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("", "x")]

_FLAGS = {spelling: bool(value) for pair in FLAG_SPELLINGS for value, spelling in enumerate(pair)}
_MISSING = frozenset(["NA", "<NA>", "#N/A", "NaN", "nan", "NULL", "null"])  # as programs write it
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_ZERO_OR_ONE = re.compile(r"\+?0*([01])(?:[.,]0{0,2}|\.0+)?(?:[eE][-+]?0+)?")
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_FEW_LABELS = 30


def spell(cell: object) -> str:
    """A label cell as text. Spreadsheets and data frames turn 3 into 3.0, which is undone."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, np.ndarray):
        return cell_text(cell.tolist())
    return cell_text(list(cell) if isinstance(cell, tuple | set) else cell)


def label_key(label: str) -> str:
    """The form in which two spellings are the same label."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key.removesuffix(".") or key


def flag_key(cell: object) -> str:
    """A cell of a 0/1 column as `FLAG_SPELLINGS` would spell it, and "" if it is missing."""
    text = spell(cell).strip()
    if number := _ZERO_OR_ONE.fullmatch(text):
        return number[1]
    return "" if text in _MISSING else label_key(text)


class CodedColumn:
    """A column held as its distinct cells and one small number a row."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._code_of: dict[str, int] = {}
        self._codes = array("B")  # a byte a cell, since there may be a thousand 0/1 columns

    def extend(self, cells: Iterable[object]) -> None:
        code_of = self._code_of
        codes = [code_of.setdefault(cell, len(code_of)) for cell in map(spell, cells)]
        if len(code_of) > 256 and self._codes.typecode == "B":
            self._codes = array("i", self._codes)
        self._codes.extend(codes)

    @property
    def cells(self) -> list[str]:
        """The distinct cells, in order of first appearance."""
        return list(self._code_of)

    @property
    def codes(self) -> NDArray[np.integer]:
        return np.asarray(self._codes)


@dataclass(frozen=True)
class ParsedLabels:
    labels: list[str]
    targets: NDArray[np.bool_]
    unlabelled: NDArray[np.bool_]
    notes: list[str]


def parse_flag_columns(columns: Sequence[CodedColumn], row_numbers: np.ndarray) -> ParsedLabels:
    """Read one 0/1 column a label. A row is unlabelled only if all its cells are empty."""
    targets = np.zeros((len(row_numbers), len(columns)), bool)
    unlabelled = np.ones(len(row_numbers), bool)
    gaps = np.zeros(len(row_numbers), bool)
    for index, column in enumerate(columns):
        keys = list(map(flag_key, column.cells))
        if (code := next((i for i, key in enumerate(keys) if key not in _FLAGS), None)) is not None:
            raise InputError(
                f"Expected 0 or 1 in the label column {column.name!r}, but row "
                f"{row_numbers[(column.codes == code).argmax()]} has "
                f"{list_names([column.cells[code]])}. Correct it, or choose the columns with "
                "--label-column."
            )
        targets[:, index] = np.array([_FLAGS[key] for key in keys])[column.codes]
        empty = np.array([not key for key in keys])[column.codes]
        unlabelled &= empty
        if any(key and not _FLAGS[key] for key in keys):
            gaps |= empty  # this column spells out its zeros, so an empty cell may be a slip
    labels = [" ".join(column.name.split()) for column in columns]
    if len(set(map(label_key, labels))) < len(labels):
        raise InputError(
            f"Expected each label column to have its own name, but they are {list_names(labels)}. "
            "Rename or remove the repeated ones."
        )
    slips = row_numbers[gaps & ~unlabelled]
    notes = [f"Read empty label cells as 0, first in row {row}." for row in slips[:1]]
    return ParsedLabels(labels, targets, unlabelled, notes)


def parse_label_column(column: CodedColumn, multi_label: bool | None) -> ParsedLabels:
    """Read a column whose cells each name a label, or list several."""
    cells = ["" if cell.strip() in _MISSING else cell for cell in column.cells]
    notes = [
        f"Read the label {cell!r} as an empty cell."
        for cell in column.cells
        if cell.strip() in _MISSING
    ]
    lists = [_list_items(cell.strip()) for cell in cells]
    names = [
        [name for name in ([cell] if items is None else items) if name.strip()]
        for cell, items in zip(cells, lists, strict=True)
    ]
    if multi_label is not False and all(items is None for items in lists):
        names = _split_delimited(names, certain=bool(multi_label), notes=notes)

    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell_names, rows in zip(names, np.bincount(column.codes).tolist(), strict=True):
        for name in cell_names:
            spellings[label_key(name)][name] += rows
    _check_are_labels(column.name, spellings, names)

    labels = [" ".join(counts.most_common(1)[0][0].split()) for counts in spellings.values()]
    for label, counts in zip(labels, spellings.values(), strict=True):
        if len(counts) > 1:
            notes.append(f"Merged the spellings {list_names(counts)} into the label {label!r}.")
    position = {key: index for index, key in enumerate(spellings)}
    patterns = np.zeros((len(cells), len(labels)), bool)
    for code, cell_names in enumerate(names):
        patterns[code, [position[label_key(name)] for name in cell_names]] = True
    # An empty list says that no label holds; an empty cell says nothing.
    empty = np.array([not n and items is None for n, items in zip(names, lists, strict=True)])
    return ParsedLabels(labels, patterns[column.codes], empty[column.codes], notes)


def _list_items(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python or NumPy prints one, or None if `cell` is no list."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    try:
        return list(map(spell, json.loads(cell)))
    except (ValueError, RecursionError):
        inside = cell[1:-1].strip()
    if quoted := _QUOTED.findall(inside):
        return [single or double for single, double in quoted]
    numbers = re.fullmatch(r"[\d\s]+", inside)
    return inside.split() if numbers else [item.strip() for item in inside.split(",")]


def _split_delimited(names: list[list[str]], *, certain: bool, notes: list[str]) -> list[list[str]]:
    for delimiter in DELIMITERS:
        distinct = dict.fromkeys(name for cell in names for name in cell)
        if not (joined := [name for name in distinct if delimiter in name]):
            continue
        if certain or delimiter == "|" or _separates_labels(distinct, delimiter):
            names = [[part for n in cell for part in _parts(n, delimiter)] for cell in names]
            certain = False  # the cells' delimiter is found; any other needs evidence
        else:
            notes.append(
                f"Read {list_names(joined[:1])} as one label. If {delimiter!r} separates labels, "
                "write '|' in its place."
            )
    return names


def _parts(name: str, delimiter: str) -> list[str]:
    return [part.strip() for part in name.split(delimiter) if part.strip()]


def _separates_labels(names: Iterable[str], delimiter: str) -> bool:
    """Whether the pieces around `delimiter` lead lives of their own, as labels would."""
    splits = [_parts(key, delimiter) for key in set(map(label_key, names)) if delimiter in key]
    whole = {key for key in map(label_key, names) if delimiter not in key}
    places = {(part, place) for parts in splits for place, part in enumerate(parts)}
    uses = Counter(part for parts in splits for part in parts)
    # "positive, strong" and "negative, weak": a fixed form, each piece always in its place.
    if len(set(map(len, splits))) == 1 and len(places) == len(uses) and whole.isdisjoint(uses):
        return False
    return 2 * sum(count > 1 or part in whole for part, count in uses.items()) >= len(uses)


def _check_are_labels(
    column: str, spellings: dict[str, Counter[str]], names: list[list[str]]
) -> None:
    count = len(spellings)
    uses = sum(counts.total() for counts in spellings.values())
    if set(spellings) == {"0", "1"} and min(len(cell) for cell in names if cell) > 2:
        raise InputError(
            f"Expected label names in the column {column!r}, but it holds lists of 0 and 1. "
            "Give each label a 0/1 column under its own name."
        )
    if count > MAX_LABELS or (
        count > 2
        and 2 * count > uses
        and (
            count > _FEW_LABELS
            or fmean(map(count_words, spellings)) >= 4
            or (count == uses >= 10 and all(re.search(r"\d", key) for key in spellings))
        )
    ):
        raise InputError(
            f"Expected labels that repeat, {MAX_LABELS:,} at most, in the column {column!r}, but "
            f"it has {count:,} different values among {uses:,}, like text or ids. "
            "Choose the labels with --label-column (label_column= in Python)."
        )
