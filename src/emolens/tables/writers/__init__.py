"""Writing a table back with new columns, in the format that the output's name gives.

Each writer is a context manager that yields `write(batch, added)`, where `added` holds the new
columns for the batch's rows: lists of strings, or float arrays with NaN for a missing value.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from emolens.errors import InputError, require_extra
from emolens.tables.table import Batch, Table
from emolens.tables.textfile import format_suffix

SCORE_DECIMALS = 6

Write = Callable[[Batch, Sequence[Any]], None]


def open_writer(path: Path, table: Table, added: dict[str, Any]) -> AbstractContextManager[Write]:
    """Start writing `table` to `path`. `added` holds the new columns by name, with no rows."""
    suffix = format_suffix(path)
    zipped = path.suffix.lower() == ".gz"
    if suffix in (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json"):
        from emolens.tables.writers.text import write_text_file

        return write_text_file(path, table, list(added))
    if suffix == ".xlsx" and not zipped:
        from emolens.tables.writers.excel import write_workbook

        return write_workbook(path, table, list(added))
    if suffix in (".parquet", ".pq") and not zipped:
        require_extra("parquet", "pyarrow")
        from emolens.tables.writers.parquet import write_parquet

        return write_parquet(path, table, added)
    raise InputError(
        "Expected an output name that ends in .csv, .tsv, .txt, .jsonl, .json, .xlsx or .parquet, "
        f"but got {path.name!r}. The ending chooses the format."
    )
