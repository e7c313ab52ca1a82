"""Reading one sheet of an Excel or OpenDocument workbook."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from emolens.errors import InputError
from emolens.tables.cells import cell_text, is_empty
from emolens.tables.columns import find_column, list_names
from emolens.tables.header import find_layout, names_columns
from emolens.tables.table import BATCH_ROWS, Batch, NumberedRow, ReadOptions, Table, in_batches

_LAYOUT_ROWS = 100


class SheetTable(Table):
    """A sheet's values: strings, numbers, dates, and None for an empty cell."""

    def __init__(
        self, sheet: CalamineSheet, path: Path, header: bool | None, expected: Collection[str]
    ) -> None:
        self._sheet, self._path = sheet, path
        self.sheet_name = sheet.name
        grid = [list(map(cell_text, cells)) for _, cells in islice(self._rows(), _LAYOUT_ROWS)]
        layout = find_layout(grid, header, expected, str(path))
        self._skipped = layout.skipped
        super().__init__(path, layout.columns, has_header=layout.has_header)
        self.notes = layout.notes()

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        last_row = (self._sheet.end or (0, 0))[0] + 1
        return in_batches(self._data_rows(), size, lambda number: number / last_row)

    def _data_rows(self) -> Iterator[NumberedRow]:
        self.blank_rows = 0
        for number, cells in islice(self._rows(), self._skipped, None):
            if len(cells) > 1 and all(map(is_empty, cells)):
                self.blank_rows += 1
            else:
                yield number, cells

    def _rows(self) -> Iterator[NumberedRow]:
        if self._sheet.start is None:
            return
        rows = self._sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        with _refusing_damage(self._path):
            for number, cells in enumerate(rows, start=1):
                yield number, [_value(cell) for cell in cells[-self._sheet.width :]]


def open_sheet(path: Path, options: ReadOptions, expected: Collection[str]) -> SheetTable:
    """Open the sheet that `options` names, or else the only one that holds a table."""
    sheets = _load_sheets(path, options.sheet)
    if not sheets:
        raise InputError(f"Expected rows in {path}, but it is empty.")
    if len(sheets) == 1:
        return SheetTable(sheets[0], path, options.header, expected)

    tables = [
        table for sheet in sheets if (table := _as_table(sheet, path, options.header, expected))
    ]
    if len(tables) != 1:
        raise InputError(
            f"Expected one sheet of texts in {path}, but it has the sheets "
            f"{list_names(sheet.name for sheet in sheets)}. Choose with --sheet."
        )
    tables[0].notes.append(f"Read the sheet {tables[0].sheet_name!r}; --sheet chooses another.")
    return tables[0]


def _load_sheets(path: Path, wanted: str | int | None) -> list[CalamineSheet]:
    with (
        path.open("rb") as file,
        _refusing_damage(path),
        CalamineWorkbook.from_filelike(file) as workbook,
    ):
        found = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            found = [s for s in found if s.visible == SheetVisibleEnum.Visible]
        else:
            names = [sheet.name for sheet in found]
            found = [found[find_column(names, wanted, source=str(path), kind="sheet")]]
        sheets = [workbook.get_sheet_by_name(s.name, load_merged_cells=False) for s in found]
    return [sheet for sheet in sheets if sheet.start is not None]


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError(f"{path} is locked by a password. Save a copy without one.") from None
    except CalamineError as error:
        raise InputError(
            f"Expected a workbook, but {path} is damaged, locked or something else ({error}). "
            "Open it in a spreadsheet program and save it as .xlsx or .csv."
        ) from None
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and its class cannot be imported.
        if type(error).__name__ not in ("OverflowError", "PanicException"):
            raise
        raise InputError(
            f"Expected cells that can be read in {path}, but one cannot ({error}). Look for a "
            "huge number formatted as a date or duration, or save the sheet as .csv."
        ) from None


def _as_table(
    sheet: CalamineSheet, path: Path, header: bool | None, expected: Collection[str]
) -> SheetTable | None:
    """Return the sheet's table, or None for a cover page, a few notes or a sheet of figures."""
    try:
        table = SheetTable(sheet, path, header, expected)
        if expected:
            for name in expected:
                table.find_column(name)
        else:
            table.text_column()
    except InputError:
        # A sizeable sheet that needs more options may still be the one that is meant.
        return SheetTable(sheet, path, False, ()) if _has_sentences(sheet, path) else None
    is_cover = not names_columns(table.columns) and not _has_sentences(sheet, path)
    return None if is_cover or not table.sample[0] else table


def _has_sentences(sheet: CalamineSheet, path: Path) -> bool:
    with _refusing_damage(path):
        rows = list(islice(sheet.iter_rows(), _LAYOUT_ROWS))
    return sum(any(isinstance(c, str) and c.count(" ") > 2 for c in row) for row in rows) > 5


def _value(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    # A workbook stores the id 7 as 7.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return cell
