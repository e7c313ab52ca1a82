"""Writing CSV, TSV, JSON Lines and JSON."""

import csv
import gzip
import io
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from emolens.tables.cells import cell_text
from emolens.tables.columns import distinct_names
from emolens.tables.delimited import DelimitedTable
from emolens.tables.table import Batch, Table
from emolens.tables.textfile import format_suffix
from emolens.tables.writers import SCORE_DECIMALS, Write


class TextSink(Protocol):
    def write(self, text: str, /) -> object: ...


@contextmanager
def write_text_file(path: Path, table: Table, added: Sequence[str]) -> Iterator[Write]:
    """Write UTF-8, gzipped if the name ends in .gz."""
    suffix = format_suffix(path)
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    zipped = path.suffix.lower() == ".gz"
    with gzip.open(path, "wt", 4, **options) if zipped else path.open("w", **options) as file:
        if suffix in (".jsonl", ".ndjson", ".json"):
            writer = write_json(file, table, added, as_array=suffix == ".json")
        else:
            # Excel needs a byte-order mark, which would surprise a program that wrote none.
            from_program = isinstance(table, DelimitedTable) and table.file.is_plain_utf8()
            if suffix == ".csv" and not zipped and not from_program:
                file.write("\ufeff")
            writer = write_delimited(file, table, added, _separator(table, suffix))
        with writer as write:
            yield write


@contextmanager
def write_delimited(
    sink: TextSink, table: Table, added: Sequence[str], separator: str | None = None
) -> Iterator[Write]:
    """Write a header and rows, by default with the table's own separator."""
    is_text = isinstance(table, DelimitedTable)
    delimiter = separator or _separator(table, ".csv")

    def write_rows(rows: Any) -> None:
        # One large write is faster than a write for each row.
        buffer = io.StringIO(newline="")
        csv.writer(buffer, delimiter=delimiter).writerows(rows)
        sink.write(buffer.getvalue())

    def write(batch: Batch, new: Sequence[Any]) -> None:
        kept = batch.columns if is_text else [map(cell_text, cells) for cells in batch.columns]
        spelled = [_spell(cells) if isinstance(cells, np.ndarray) else cells for cells in new]
        write_rows(zip(*kept, *spelled, strict=True))

    write_rows([[*table.columns, *added]])
    yield write


@contextmanager
def write_json(
    sink: TextSink,
    table: Table,
    added: Sequence[str],
    *,
    as_array: bool = False,
    ensure_ascii: bool = False,
) -> Iterator[Write]:
    """Write one object a line, inside an array if `as_array`."""
    names = distinct_names([*table.columns, *added])
    encode = json.JSONEncoder(ensure_ascii=ensure_ascii, default=str).encode
    comma = "," if as_array else ""
    started = False

    def write(batch: Batch, new: Sequence[Any]) -> None:
        nonlocal started
        columns = [_without_nan(cells) for cells in (*batch.columns, *new)]
        lines = [encode(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]
        sink.write((comma if started else "") + f"{comma}\n".join(lines) + "\n")
        started = True

    sink.write("[\n" if as_array else "")
    yield write
    sink.write("]\n" if as_array else "")


def _separator(table: Table, suffix: str) -> str:
    """A file keeps its separator, unless the output's name asks for another format."""
    if isinstance(table, DelimitedTable) and table.separator and suffix != ".tsv":
        from_tsv = table.separator == "\t" and format_suffix(table.file.path) != ".csv"
        if not (from_tsv and suffix == ".csv"):
            return table.separator
    return "," if suffix == ".csv" else "\t"


def _spell(probabilities: np.ndarray) -> list[str]:
    """Spell as 0.123456, and NaN as "". Formatting floats one by one would cost ten times more."""
    missing = np.isnan(probabilities)
    scaled = np.rint(np.where(missing, 0, probabilities).astype(float) * 10**SCORE_DECIMALS)
    digits = scaled.astype(np.uint32)[:, None] // 10 ** np.arange(SCORE_DECIMALS, -1, -1) % 10
    characters = np.insert(digits + ord("0"), 1, ord("."), axis=1).astype(np.uint32)
    characters[missing] = 0
    return characters.view(f"U{SCORE_DECIMALS + 2}").ravel().tolist()


def _without_nan(cells: Any) -> list[Any]:
    """JSON has no NaN or infinity."""
    if isinstance(cells, np.ndarray):
        rounded = cells.astype(float).round(SCORE_DECIMALS).astype(object)
        rounded[np.isnan(cells)] = None
        return rounded.tolist()
    return [
        (cell_text(cell) or None) if type(cell) is float and not math.isfinite(cell) else cell
        for cell in cells
    ]
