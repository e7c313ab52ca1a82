"""Reading CSV, TSV and plain lines. Every cell stays the string that it was."""

import csv
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from emolens.errors import InputError
from emolens.tables.dialect import MAX_CELL_CHARACTERS, NO_SEPARATOR, find_dialect
from emolens.tables.header import Layout, find_layout
from emolens.tables.table import BATCH_ROWS, Batch, NumberedRow, ReadOptions, Table, in_batches
from emolens.tables.textfile import TextFile, format_suffix

_LAYOUT_ROWS = 100


class DelimitedTable(Table):
    """A text file with a row on each line.

    Attributes:
        separator: The character between cells, or None if there is one column.
    """

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str]) -> None:
        self.file = TextFile(path, options.encoding)
        self._dialect = find_dialect(self.file, options.separator, expected)
        one_column = self._dialect.separator == NO_SEPARATOR
        self.separator = None if one_column else self._dialect.separator
        with self.file.open() as (text, _):
            grid = [cells for _, cells in islice(self._numbered(text), _LAYOUT_ROWS)]

        is_plain = one_column and format_suffix(path) not in (".csv", ".tsv", ".tab")
        if is_plain and grid and not options.header:
            layout = Layout(["text"], has_header=False, skipped=0)
        else:
            layout = find_layout(grid, options.header, expected, str(path))
        self._skipped = layout.skipped

        # Some programs end the header, or some of the rows, with spare separators.
        names = layout.columns
        rows = [cells for cells in grid[layout.skipped :] if "".join(cells).strip()]
        widest = max(map(len, rows), default=len(names))
        if not "".join(names[widest:]).strip():
            names = names[:widest]
        # Where the last column may be empty, a spare empty cell could be a row pushed along by
        # an unquoted comma.
        self._spare_cells_are_padding = all(
            cells[-1].strip() for cells in rows if len(cells) == len(names)
        )
        super().__init__(path, names, has_header=layout.has_header)
        self.notes = self.file.notes + layout.notes()

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        with self.file.open() as (text, fraction_read):
            body = islice(self._numbered(text), self._skipped, None)
            rows = self._whole_rows(body) if self.separator else self._single_cells(body)
            yield from in_batches(rows, size, lambda _: fraction_read())

    def _numbered(self, lines: Iterable[str]) -> Iterator[NumberedRow]:
        number = 0
        try:
            for number, cells in enumerate(self._dialect.parse(lines), start=1):
                yield number, cells
        except csv.Error as error:
            if "field limit" in str(error):
                problem = f"has a cell of more than {MAX_CELL_CHARACTERS:,} characters"
            else:
                problem = "has a quoted cell that is not closed, or goes on after its closing quote"
            raise InputError(
                f"Row {number + 1} of {self.file.path} {problem}. Check its quotes: a cell that "
                'holds one is written "like ""this"" one".'
            ) from None

    def _whole_rows(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        width = len(self.columns)
        self.blank_rows = 0
        for number, cells in rows:
            if not any(map(str.strip, cells)):
                self.blank_rows += 1
            elif len(cells) == width:
                yield number, cells
            elif len(cells) > width and self._spare_cells_are_padding and not any(cells[width:]):
                yield number, cells[:width]
            else:
                raise self._ragged(number, len(cells))

    def _single_cells(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        """With one column an empty line is an empty cell, unless only empty lines follow it."""
        previous = self._skipped
        for number, cells in rows:
            if cells:
                if number > previous + 1:
                    yield from ((blank, [""]) for blank in range(previous + 1, number))
                yield number, cells
                previous = number

    def _ragged(self, number: int, found: int) -> InputError:
        width = len(self.columns)
        advice = (
            f"Put quotes around any cell that holds {self.separator!r}"
            if found > width
            else "Add the missing cells, or put quotes around a cell that holds a line break"
        )
        return InputError(
            f"Expected {width} cell{'s' * (width > 1)} in row {number} of {self.name}, as in its "
            f"{'header' if self.has_header else 'other rows'}, but found {found}. {advice}. "
            "If each line is one text, add --separator none."
        )
