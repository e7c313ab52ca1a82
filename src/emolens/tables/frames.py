"""Reading a pandas, Polars or Arrow data frame as a table."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw

from emolens.errors import InputError
from emolens.tables.table import BATCH_ROWS, Batch, LazyColumns, Table


class FrameTable(Table):
    """A data frame. Its rows count from 1, and every kind of missing value reads as None."""

    def __init__(self, frame: Any) -> None:
        try:
            self._frame = nw.from_native(frame, eager_only=True)
        except TypeError:
            raise InputError(
                "Expected a file's path or a pandas or Polars DataFrame, but got "
                f"{type(frame).__name__}."
            ) from None
        except nw.exceptions.DuplicateError:
            raise InputError(
                "Expected each column of the data frame to have its own name, but some share "
                "one. Rename them."
            ) from None
        super().__init__(None, [str(name) for name in self._frame.columns])

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        height = len(self._frame)
        for start in range(0, height, size):
            stop = min(start + size, height)
            columns = LazyColumns(self._frame[start:stop], len(self.columns), _to_list)
            yield Batch(columns, range(start + 1, stop + 1), stop / height)


def _to_list(frame: nw.DataFrame[Any], index: int) -> list[Any]:
    series = frame.get_column(frame.columns[index])
    cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [None if missing else cell for cell, missing in cells]
