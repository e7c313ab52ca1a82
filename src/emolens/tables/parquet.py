"""Reading Parquet, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from emolens.errors import InputError
from emolens.tables.table import BATCH_ROWS, Batch, LazyColumns, Table


class ParquetTable(Table):
    """A Parquet file. Each batch's `columns.source` is its Arrow record batch."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._open() as file:
            self.schema = file.schema_arrow
        super().__init__(path, self.schema.names)

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        done = 0
        with self._open() as file:
            for records in file.iter_batches(size, use_threads=False):
                rows = range(done + 1, done + 1 + records.num_rows)
                done += records.num_rows
                columns = LazyColumns(records, len(self.columns), _to_list)
                yield Batch(columns, rows, done / file.metadata.num_rows)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        with self._path.open("rb") as raw:
            try:
                # Without a buffer size Arrow loads a whole row group, which can be the whole file.
                yield pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            except (pa.ArrowException, OSError) as error:
                raise InputError(
                    f"Expected a Parquet file, but {self._path} is damaged or something else "
                    f"({str(error).strip()}). Export it again."
                ) from None


def _to_list(records: pa.RecordBatch, index: int) -> list[Any]:
    column = records.column(index)
    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        # Python's datetime stops at microseconds.
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()
