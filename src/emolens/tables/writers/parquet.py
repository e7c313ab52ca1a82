"""Writing Parquet. A Parquet input keeps its exact types; others get the narrowest that fit."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from emolens.tables.cells import cell_utf8_text
from emolens.tables.columns import distinct_names
from emolens.tables.delimited import DelimitedTable
from emolens.tables.parquet import ParquetTable
from emolens.tables.table import Batch, LazyColumns, Table
from emolens.tables.writers import Write

# A column with any other mixture of kinds is written as text.
_ARROW_TYPES: dict[frozenset[type], pa.DataType] = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({dt.date}): pa.date32(),
    frozenset({dt.datetime}): pa.timestamp("us"),
    frozenset({dt.time}): pa.time64("us"),
}


@contextmanager
def write_parquet(path: Path, table: Table, added: dict[str, Any]) -> Iterator[Write]:
    """Write a row group for each batch."""
    kept = table.schema if isinstance(table, ParquetTable) else _infer_schema(table)
    new = [
        pa.field(name, pa.float32() if isinstance(cells, np.ndarray) else pa.string())
        for name, cells in added.items()
    ]
    schema = pa.schema([*kept, *new], kept.metadata)

    def write(batch: Batch, new_columns: Sequence[Any]) -> None:
        if isinstance(table, ParquetTable) and isinstance(batch.columns, LazyColumns):
            arrays = list(batch.columns.source.columns)
        else:
            arrays = list(map(_to_array, batch.columns, kept.types))
        for cells, field in zip(new_columns, new, strict=True):
            arrays.append(pa.array(cells, field.type, from_pandas=True))  # NaN becomes null
        writer.write_batch(pa.record_batch(arrays, schema=schema))

    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        yield write


def _infer_schema(table: Table) -> pa.Schema:
    """Look at every row, because the schema is fixed before the first is written."""
    kinds: list[set[type]] = [set() for _ in table.columns]
    if not isinstance(table, DelimitedTable):
        for batch in table.batches():
            for found, cells in zip(kinds, batch.columns, strict=True):
                found.update(_kind(cell) for cell in cells if cell is not None)
    types = [_ARROW_TYPES.get(frozenset(found), pa.string()) for found in kinds]
    return pa.schema(list(zip(distinct_names(table.columns), types, strict=True)))


def _kind(cell: object) -> type:
    # Beyond 2**53 an id would not survive beside floats.
    return str if type(cell) is int and abs(cell) > 2**53 else type(cell)


def _to_array(cells: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        cells = [None if cell is None else cell_utf8_text(cell) for cell in cells]
    return pa.array(cells, kind)
