"""Where the table starts in a grid of cells, and whether its first row names the columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from emolens.errors import InputError
from emolens.tables.cells import count_words, is_figure
from emolens.tables.columns import is_usual_name, name_key, names_texts

MAX_TITLE_ROWS = 30

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """The top of a table.

    Attributes:
        columns: The header's cells, or made-up names.
        skipped: How many rows come before the first row of data, the header included.
        title_rows: How many rows above the header hold something.
    """

    columns: list[str]
    has_header: bool
    skipped: int
    title_rows: int = 0

    def notes(self) -> list[str]:
        """What to tell the user about the rows that are not data."""
        if not self.title_rows:
            return []
        return [f"Row {self.skipped} is the header; what stands above it was left out."]


def find_layout(grid: Grid, header: bool | None, expected: Collection[str], source: str) -> Layout:
    """Work out the layout from a table's first rows.

    Args:
        grid: The first rows, empty ones included.
        header: The user's word on whether there is a header, if given.
        expected: Column names that the user gave, which give a header away.
        source: What to call the table in a message.
    """
    rows = [[cell.strip() for cell in row] for row in grid]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError(f"Expected rows in {source}, but it is empty.")
    keys = {name_key(name) for name in expected if not name.isdecimal()}
    start = filled[0]
    if header is not False:
        start = _header_under_title(rows, filled, keys) or start
        header = header or _is_header(rows[start], rows[start + 1 :], keys)
    if header is None:
        raise InputError(
            f"Cannot tell whether row {start + 1} of {source} names the columns or is data. "
            "Say which with --header or --no-header."
        )
    if header:
        return Layout(list(grid[start]), True, start + 1, filled.index(start))
    width = mode(len(rows[index]) for index in filled)
    names = ["text"] if width == 1 else [f"column_{number + 1}" for number in range(width)]
    return Layout(names, False, 0)


def names_columns(row: Sequence[str], keys: Collection[str] = ()) -> bool:
    """Whether `row` holds a usual column name, or one of the names whose `name_key` is given."""
    return _count_names(row, keys) > 0


def _header_under_title(rows: Grid, filled: Sequence[int], keys: Collection[str]) -> int | None:
    """Find a header below the first row. Only a header is reason enough to leave rows out."""
    top = rows[filled[0]]
    top_is_title = bool(top[0]) and _count_filled(top) == 1
    top_names = 0 if top_is_title else _count_names(top, keys)
    widest_above = 0
    for count_above, (above, index) in enumerate(pairwise(filled[:MAX_TITLE_ROWS]), start=1):
        row = rows[index]
        widest_above = max(widest_above, _count_filled(rows[above]))
        width, names = _count_filled(row), _count_names(row, keys)
        # A title is narrower than its table, or else set apart from it by an empty row.
        if width < widest_above or (width == widest_above and index == above + 1):
            continue
        if width > widest_above + 1 or width > widest_above == 1:
            is_likely = names > 0 or not top_names
        elif width == 1 and count_above > 1 and names_columns(top, keys):
            is_likely = False  # a header and its answers stand above, not a title
        else:
            # The rows above could be the table's own, and this an answer such as "Email".
            is_named = names > 1 or any(names_texts(c) or name_key(c) in keys for c in row if c)
            is_likely = (is_named and names > top_names) or (
                width > widest_above and not names and not top_names
            )
        if is_likely and _is_header(row, rows[index + 1 :], keys):
            return index
    return None


def _is_header(first: Sequence[str], rest: Grid, keys: Collection[str]) -> bool | None:
    """Weigh the evidence, strongest first. None means that there is too little."""
    if any(name_key(cell) in keys for cell in first if cell):
        return True
    if len(first) > 1 and list(first) == [str(number) for number in range(len(first))]:
        return True  # what pandas writes for columns without names
    below = [
        [row[index] for row in rest if index < len(row) and row[index]]
        for index in range(len(first))
    ]
    columns = [(cell, cells) for cell, cells in zip(first, below, strict=True) if cell]
    usual = sum(is_usual_name(cell) and cell not in cells for cell, cells in columns)
    figures = sum(is_figure(cell) for cell, _ in columns)
    if usual and usual >= figures:
        return True
    over_figures = any(
        cells and not is_figure(cell) and sum(map(is_figure, cells)) > 0.9 * len(cells)
        for cell, cells in columns
    )
    if figures:
        return None if usual or over_figures else False
    if over_figures:
        return True
    if any(cell in cells for cell, cells in columns):
        return names_columns(first)  # a label recurs; so does the header of joined files
    # A sentence is data, unless it may be a survey's question.
    if any(_is_statement(cell) for cell, _ in columns):
        return False
    return None


def _is_statement(cell: str) -> bool:
    return not cell.endswith(("?", ":")) and (count_words(cell) > 3 or cell.endswith((".", "!")))


def _count_names(row: Sequence[str], keys: Collection[str]) -> int:
    return sum(is_usual_name(cell) or name_key(cell) in keys for cell in row if cell)


def _count_filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))
