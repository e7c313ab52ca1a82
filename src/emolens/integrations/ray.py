"""Scores a Ray data set: `dataset.map_batches(Predictor("text"))`."""

from typing import Any

from emolens.errors import require_extra
from emolens.files import StrPath
from emolens.integrations.portable import PortableModel
from emolens.runtime.model import Model
from emolens.tables import find_column


class Predictor:
    """A callable for `map_batches` that adds the `pred_` columns.

    It carries its model with it, loads it once in each worker, and uses its task's cores. Pass
    `batch_format="pyarrow"` to keep every column's exact type.

    Args:
        model: What `emolens.load` takes, or a loaded model, which brings its options.
    """

    def __init__(
        self, text_column: str, *, model: Model | StrPath = "default", prefix: str = "pred_"
    ) -> None:
        require_extra("ray", "ray", "pyarrow")
        self.text_column, self.model, self.prefix = text_column, PortableModel.of(model), prefix

    def __call__(self, batch: Any) -> Any:
        import ray
        from ray.data.block import BlockAccessor

        from emolens.integrations.arrow import refuse_unfit, with_predictions

        cpus = ray.get_runtime_context().get_assigned_resources().get("CPU", 1)
        model = self.model.open(threads=max(1, int(cpus)))
        rows = BlockAccessor.for_block(BlockAccessor.batch_to_block(batch)).to_arrow()
        refuse_unfit(model, rows.column_names, self.prefix)
        text_index = find_column(rows.column_names, self.text_column, source="the data set")
        return with_predictions(rows, model, text_index, self.prefix)
