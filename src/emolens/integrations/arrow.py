"""Predictions as Arrow columns, for Spark and Ray."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from emolens.errors import InputError
from emolens.runtime.model import Model


def refuse_unfit(model: Model, columns: Iterable[str], prefix: str) -> None:
    """Raise unless `model` can score batches of a table with `columns`."""
    if model.manifest.context:
        raise InputError(
            "This model reads whole conversations, which a cluster's batches would cut apart. "
            "Group the rows by thread, and call predict_table on each group."
        )
    if clashes := sorted(set(columns) & set(model.output_columns(prefix))):
        raise InputError(f"The data already has the columns {clashes}. Choose another prefix.")


def with_predictions(rows: Any, model: Model, text_index: int, prefix: str) -> Any:
    """An Arrow table or record batch with the model's columns added."""
    for name, cells in model.results(rows.column(text_index).to_pylist()).columns(prefix).items():
        kind = pa.float32() if isinstance(cells, np.ndarray) else pa.string()
        rows = rows.append_column(name, pa.array(cells, kind, from_pandas=True))  # NaN is null
    return rows
