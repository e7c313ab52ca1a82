"""Writing an Excel workbook in which text is only ever text: never a formula, link or number."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from emolens.errors import InputError
from emolens.tables.cells import cell_utf8_text
from emolens.tables.table import Batch, Table
from emolens.tables.writers import SCORE_DECIMALS, Write

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767

_EXACT_INTEGERS = 10**15
_DATE_FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


@contextmanager
def write_workbook(path: Path, table: Table, added: Sequence[str]) -> Iterator[Write]:
    """Write one sheet, a row at a time."""
    names = [*table.columns, *added]
    if len(names) > MAX_COLUMNS:
        raise _too_big(f"{MAX_COLUMNS:,} columns, but the output needs {len(names):,}")
    with TemporaryDirectory(dir=path.parent) as scratch:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        workbook.use_zip64()
        sheet = _Sheet(workbook, table.name)
        try:
            sheet.write_header(names)
            yield sheet.write_batch
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that XlsxWriter wrapped
        finally:
            sheet.release()


class _Sheet:
    def __init__(self, workbook: Workbook, source: str) -> None:
        self._sheet = workbook.add_worksheet("Scored")
        self._bold = workbook.add_format({"bold": True})
        self._date_formats = {
            kind: workbook.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()
        }
        self._source = source
        self._row = 0

    def write_header(self, names: Sequence[str]) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(names) - 1, 19)  # a narrower date shows as ####
        self._sheet.set_row(0, None, self._bold)
        self._write_row(1, names)

    def write_batch(self, batch: Batch, added: Sequence[Any]) -> None:
        if self._row + len(batch.rows) > MAX_ROWS:
            raise _too_big(f"{MAX_ROWS:,} rows, but {self._source} has more")
        new = [
            cells.astype(float).round(SCORE_DECIMALS).tolist()
            if isinstance(cells, np.ndarray)
            else cells
            for cells in added
        ]
        for number, *cells in zip(batch.rows, *batch.columns, *new, strict=True):
            self._write_row(number, cells)

    def release(self) -> None:
        """Close the file of rows, which XlsxWriter leaves open if the workbook is abandoned."""
        with suppress(OSError):
            self._sheet.row_data_fh.close()

    def _write_row(self, number: int, cells: Sequence[Any]) -> None:
        sheet, row = self._sheet, self._row
        for column, cell in enumerate(cells):
            kind = type(cell)
            if (kind is float and math.isfinite(cell)) or (
                kind is int and abs(cell) < _EXACT_INTEGERS
            ):
                sheet.write_number(row, column, cell)
            elif kind is bool:
                sheet.write_boolean(row, column, cell)
            elif kind in self._date_formats and _is_excel_date(cell):
                sheet.write_datetime(row, column, cell, self._date_formats[kind])
            elif text := cell_utf8_text(cell):
                self._write_text(number, column, text)
        self._row += 1

    def _write_text(self, number: int, column: int, text: str) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise _too_big(
                f"{MAX_CELL_CHARACTERS:,} characters a cell, but row {number} of {self._source} "
                f"has a cell of {len(text):,}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup and write it unescaped.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._row, column, text)


def _is_excel_date(value: Any) -> bool:
    """Excel has no time zones and no years before 1900, so such dates are written as text."""
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1901) > 1900


def _too_big(limit: str) -> InputError:
    return InputError(f"An Excel sheet holds at most {limit}. Write .csv or .parquet instead.")
