"""Choosing the reader for a file or data frame."""

import os
from collections.abc import Iterable
from pathlib import Path

from emolens.errors import InputError, require_extra
from emolens.tables.table import ReadOptions, Table
from emolens.tables.textfile import format_suffix

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def open_table(
    data: object,
    options: ReadOptions | None = None,
    *,
    expected: Iterable[str | int | None] = (),
) -> Table:
    """Open a file, in the format that its name gives, or a pandas or Polars data frame.

    Args:
        data: A path or a data frame. A `Table` is returned as it is.
        options: What the user said about the file.
        expected: The column names that the user gave, None for those not given. A row that holds
            one is the header, so `--header` need not be given as well.

    Raises:
        InputError: If the file is missing, broken or ambiguous. Faults further down a file are
            raised when those rows are read.
    """
    if isinstance(data, Table):
        return data
    if not isinstance(data, str | os.PathLike):
        from emolens.tables.frames import FrameTable

        return FrameTable(data)

    path = Path(data).expanduser()
    _check_is_file(path)
    options = options or ReadOptions()
    names = [str(name) for name in expected if name not in (None, "")]
    suffix = format_suffix(path)
    if suffix in WORKBOOK_SUFFIXES:
        from emolens.tables.excel import open_sheet

        return open_sheet(path, options, names)
    if suffix in PARQUET_SUFFIXES:
        require_extra("parquet", "pyarrow")
        from emolens.tables.parquet import ParquetTable

        return ParquetTable(path)
    if suffix in JSON_SUFFIXES:
        from emolens.tables.jsonlines import JsonTable

        return JsonTable(path, options)
    from emolens.tables.delimited import DelimitedTable

    return DelimitedTable(path, options, names)


def _check_is_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"Expected a file at {path}, but it does not exist. Check the path.")
    if path.is_dir():
        raise InputError(f"Expected a file at {path}, but it is a folder. Name a file in it.")
    if not path.is_file():
        raise InputError(
            f"Expected a file at {path}, but it is a pipe or device. Save it to a file first."
        )
