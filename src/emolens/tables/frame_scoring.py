"""Scoring a data frame into a copy of it."""

import os
import warnings
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np

from emolens.errors import InputError
from emolens.tables.columns import list_names
from emolens.tables.context import context_missed, context_roles, results_in_context
from emolens.tables.frames import FrameTable
from emolens.tables.roles import RoleNames

if TYPE_CHECKING:
    from emolens.runtime.model import Model


def score_frame(
    model: "Model",
    frame: Any,
    text_column: str | None,
    named: RoleNames,
    *,
    day_first: bool | None,
    prefix: str,
) -> Any:
    """See `Model.predict_table`."""
    if not nw.dependencies.is_into_dataframe(frame):
        advice = (
            "Read the file into one, or run `emolens predict --input FILE`."
            if isinstance(frame, str | os.PathLike)
            else "Collect a lazy frame first; for a list or a column of texts, use predict."
        )
        raise InputError(
            f"Expected a pandas or Polars DataFrame, but got {type(frame).__name__}. {advice}"
        )
    table = FrameTable(frame)
    if clashes := [name for name in model.output_columns(prefix) if name in table.columns]:
        raise InputError(
            f"The data frame already has the columns {list_names(clashes)}, which scoring would "
            'add. Name the new ones differently, such as with prefix="new_".'
        )
    text = table.text_column(text_column)
    roles = context_roles(model, table, text, named)
    read = roles if model.manifest.context else {}
    results = results_in_context(model, table, text, read, day_first=day_first)
    columns = {role: table.columns[index] for role, index in roles.items()}
    for note in context_missed(model, columns, named) + results.notes:
        warnings.warn(note, stacklevel=3)
    data = nw.from_native(frame, eager_only=True)
    added = [_series(name, cells, data) for name, cells in results.columns(prefix).items()]
    return data.with_columns(added).to_native()


def _series(name: str, cells: list[Any] | np.ndarray, like: nw.DataFrame[Any]) -> nw.Series[Any]:
    backend = like.implementation
    if isinstance(cells, np.ndarray):
        series = nw.new_series(name, cells, nw.Float32, backend=backend)
        return series if backend.is_pandas_like() else series.fill_nan(None)
    # Older pandas would spell a missing label "None" if asked for strings.
    kind = None if backend.is_pandas_like() and cells else nw.String
    return nw.new_series(name, cells, kind, backend=backend)
