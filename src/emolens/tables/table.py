"""The one shape in which every file format and data frame is read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, SupportsInt

from emolens.tables.columns import detect_text_column, find_column

BATCH_ROWS = 4096
BATCH_CHARACTERS = 4_000_000
SAMPLE_ROWS = 500

NumberedRow = tuple[int, Sequence[Any]]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file.

    Attributes:
        sheet: A workbook's sheet, by name or by position from 1.
        header: Whether a row names the columns.
        separator: One character, "tab", or "none" for one text a line.
        encoding: A Python codec name, such as "cp1252".
    """

    sheet: str | int | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Batch:
    """Consecutive rows, held by column.

    Attributes:
        columns: The cells of each column.
        rows: Each row's number as a spreadsheet would show it, for messages.
        fraction_read: How much of the table has been read, these rows included.
    """

    columns: Sequence[list[Any]]
    rows: Sequence[int]
    fraction_read: float = 1.0


class Table(ABC):
    """A table that can be read any number of times, and holds no file open in between.

    Attributes:
        path: The file, or None for a data frame.
        name: What to call it in a message.
        columns: The columns' names. Without a header they are column_1, column_2 and so on.
        has_header: Whether the names came from the table.
        notes: What a user should know of how it was read, such as a title that was skipped.
        blank_rows: How many wholly empty rows the latest reading passed over.
    """

    def __init__(
        self, path: Path | None, columns: Sequence[str], *, has_header: bool = True
    ) -> None:
        self.path = path
        self.name = str(path or "the data frame")
        self.columns = list(columns)
        self.has_header = has_header
        self.notes: list[str] = []
        self.blank_rows = 0

    @abstractmethod
    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        """Stream the rows from the start, at most `size` at a time."""

    @cached_property
    def sample(self) -> Sequence[list[Any]]:
        """The first few hundred cells of each column."""
        first = next(self.batches(SAMPLE_ROWS), None)
        return first.columns if first else [[] for _ in self.columns]

    def reading_notes(self) -> list[str]:
        """`notes`, and after a whole reading, the blank rows that it passed over."""
        blank = f"Left out {count_rows(self.blank_rows)} with nothing in any cell."
        return [*self.notes, blank] if self.blank_rows else list(self.notes)

    def find_column(self, wanted: str | int) -> int:
        """Return the index of a column given by name (in any case) or by position from 1."""
        return find_column(self.columns, wanted, source=self.name)

    def text_column(self, wanted: str | int | None = None) -> int:
        """Return the index of the column `wanted`, or else of the obvious text column."""
        if wanted is not None:
            return self.find_column(wanted)
        return detect_text_column(self.columns, self.sample, source=self.name)

    def read(self, indices: Sequence[int] | None = None) -> Batch:
        """Load the columns at `indices`, by default all of them, into memory."""
        indices = range(len(self.columns)) if indices is None else indices
        columns: list[list[Any]] = [[] for _ in indices]
        rows: list[int] = []
        for batch in self.batches():
            rows.extend(batch.rows)
            for cells, index in zip(columns, indices, strict=True):
                cells.extend(batch.columns[index])
        return Batch(columns, rows)


class LazyColumns(Sequence[list[Any]]):
    """Columns that become Python lists only when asked for, from a columnar `source`."""

    def __init__(self, source: Any, count: int, convert: Callable[[Any, int], list[Any]]) -> None:
        self.source = source
        self._count = count
        self._convert = convert

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(self._count)[index]]
        return self._convert(self.source, range(self._count)[index])


def count_rows(count: SupportsInt) -> str:
    return "1 row" if int(count) == 1 else f"{int(count):,} rows"


def in_batches(
    rows: Iterator[NumberedRow], size: int, fraction_read: Callable[[int], float]
) -> Iterator[Batch]:
    """Gather rows of equal width into batches, which are smaller where the cells are long.

    `fraction_read` is given the number of each batch's last row.
    """
    while True:
        gathered: list[NumberedRow] = []
        characters = 0
        while characters < BATCH_CHARACTERS and (
            step := list(islice(rows, min(16, size - len(gathered))))
        ):
            gathered += step
            characters += sum([len(c) for _, cells in step for c in cells if type(c) is str])
        if not gathered:
            return
        numbers, cells = zip(*gathered, strict=True)
        yield Batch(list(map(list, zip(*cells, strict=True))), numbers, fraction_read(numbers[-1]))
