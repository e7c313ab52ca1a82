"""Scores a Spark data frame, a batch of Arrow rows at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from emolens.errors import require_extra
from emolens.files import StrPath
from emolens.integrations.portable import PortableModel
from emolens.runtime.model import Model
from emolens.tables import find_column

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def predict(
    frame: "DataFrame",
    text_column: str,
    *,
    model: Model | StrPath = "default",
    prefix: str = "pred_",
) -> "DataFrame":
    """Return `frame` with the `pred_` columns. Executors need emolens, but no shared disk.

    Args:
        model: What `emolens.load` takes, or a loaded model, which brings its options.
    """
    require_extra("spark", "pyspark", "pyarrow", "pandas")
    from pyspark import TaskContext
    from pyspark.sql.types import FloatType, StringType, StructField, StructType

    from emolens.integrations.arrow import refuse_unfit, with_predictions

    portable = PortableModel.of(model)
    refuse_unfit(portable.open(), frame.columns, prefix)
    text_index = find_column(frame.columns, text_column, source="the data frame")
    added = [
        StructField(name, FloatType() if isinstance(cells, np.ndarray) else StringType())
        for name, cells in portable.open().results([]).columns(prefix).items()
    ]

    # Spark broadcasts a large function by itself, so the model's files travel once an executor.
    def score(batches: Iterator[Any]) -> Iterator[Any]:
        task = TaskContext.get()
        opened = portable.open(threads=max(1, int(task.cpus())) if task else None)
        return (with_predictions(batch, opened, text_index, prefix) for batch in batches)

    return frame.mapInArrow(score, StructType([*frame.schema, *added]))
