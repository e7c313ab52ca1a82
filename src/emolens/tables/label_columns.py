"""Finding the column, or the 0/1 columns, that hold a table's labels."""

import re
from collections.abc import Collection, Sequence

from emolens.errors import InputError
from emolens.tables.cells import cell_text, is_figure
from emolens.tables.columns import detect_text_column, list_names, name_key
from emolens.tables.label_cells import FLAG_SPELLINGS, flag_key
from emolens.tables.table import Table

_NAME = "(true|gold|correct|actual|human|expected)?({})(e?s)?(name|text|id)?"
_LABEL_NAME = re.compile(_NAME.format("label|emotion|emotionlabel|feeling"))
_LIKELY_NAME = re.compile(_NAME.format("class|category|categorie|target|sentiment|mood|tag|y"))
_HOW_TO_CHOOSE = (
    "Choose with --label-column (label_column= in Python), "
    "giving several names with commas for one 0/1 column a label."
)


def named_label_columns(table: Table, wanted: str | Sequence[str]) -> list[int]:
    """The indices of one column, or of several given as a list or with commas between."""
    if isinstance(wanted, str | int):
        is_one_name = name_key(str(wanted)) in map(name_key, table.columns)
        wanted = [wanted] if is_one_name else [name.strip() for name in str(wanted).split(",")]
    return list(dict.fromkeys(map(table.find_column, wanted)))


def detect_texts(table: Table, taken: Collection[int]) -> int:
    """The index of the obvious text column among those that are not `taken` or named as labels."""
    free = [i for i, name in enumerate(table.columns) if i not in taken and not _names_labels(name)]
    names, sample = [table.columns[i] for i in free], [table.sample[i] for i in free]
    if not all(is_figure(cell_text(cell)) for cells in sample for cell in cells):
        return free[detect_text_column(names, sample, source=table.name)]
    raise InputError(
        f"Expected a column of text beside the labels in {table.name}, but its columns are "
        f"{list_names(table.columns)}. Choose with --text-column (text_column= in Python)."
    )


def detect_label_columns(table: Table, taken: Collection[int]) -> list[int]:
    """The indices of the obvious label columns among those not `taken`."""
    # Columns that `predict` added are a model's guesses, never the truth.
    free = [i for i, n in enumerate(table.columns) if i not in taken and not n.startswith("pred_")]
    cells = {i: [key for c in table.sample[i] if (key := flag_key(c))] for i in free}
    named = [i for i in free if _names_labels(table.columns[i])]
    likely = [i for i in free if _LIKELY_NAME.fullmatch(name_key(table.columns[i]))]
    spellings = {i: _flag_spelling(cells[i]) for i in free}
    flags = [i for i in free if spellings[i]]

    if not named and len(flags) > 1:
        # A true/false column among 0/1 columns is likely to be something else.
        if likely or len({spellings[i] for i in flags}) > 1:
            raise _ambiguous(table, sorted({*likely, *flags}))
        # Where only the 1s are filled in, a rare label's column can start with many empty cells.
        unfilled = [i for i in free if not cells[i] and table.columns[i].strip()]
        sparse = all(len(cells[i]) < len(table.sample[i]) for i in flags)
        return sorted(flags + unfilled) if sparse else flags

    repeating = [i for i in free if cells[i] and 2 * len(set(cells[i])) <= len(cells[i])]
    candidates = named or likely or repeating or free
    if len(candidates) == 1:
        return candidates
    if candidates:
        raise _ambiguous(table, candidates)
    raise InputError(
        f"Expected a column of labels beside the texts in {table.name}, but its columns are "
        f"{list_names(table.columns)}. Add one, or check --separator."
    )


def _names_labels(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(name_key(name)))


def _flag_spelling(keys: list[str]) -> tuple[str, str] | None:
    """How most of `keys` spell no and yes. A stray cell must be reported, not hide its column."""
    return next((p for p in FLAG_SPELLINGS if 2 * sum(key in p for key in keys) > len(keys)), None)


def _ambiguous(table: Table, candidates: list[int]) -> InputError:
    return InputError(
        f"Expected obvious labels in {table.name}, but these columns could hold them: "
        f"{list_names(table.columns[i] for i in candidates)}. {_HOW_TO_CHOOSE}"
    )
