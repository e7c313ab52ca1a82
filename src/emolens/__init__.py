"""Tells which emotions a text expresses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emolens.errors import EmolensError, InputError, MissingExtraError, ModelError

if TYPE_CHECKING:
    from emolens.conversations.trends import trends
    from emolens.evaluation import compare, evaluate
    from emolens.explanation.results import Explanation
    from emolens.runtime.model import Model, load
    from emolens.runtime.results import Prediction
    from emolens.training.adapting import calibrate
    from emolens.training.distillation import distill
    from emolens.training.importing import import_model
    from emolens.training.train import train, tune

__all__ = [
    "EmolensError",
    "Explanation",
    "InputError",
    "MissingExtraError",
    "Model",
    "ModelError",
    "Prediction",
    "calibrate",
    "compare",
    "distill",
    "evaluate",
    "import_model",
    "load",
    "train",
    "trends",
    "tune",
]

# Imported on first use, so that `import emolens` is instant and needs no extra.
_HOMES = {
    "Explanation": "explanation.results",
    "Model": "runtime.model",
    "Prediction": "runtime.results",
    "compare": "evaluation",
    "evaluate": "evaluation",
    "load": "runtime.model",
    "train": "training.train",
    "trends": "conversations.trends",
    "tune": "training.train",
    "calibrate": "training.adapting",
    "distill": "training.distillation",
    "import_model": "training.importing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("distill", "import_model"):  # their modules import PyTorch at once
        import_module(f"{__name__}.training").require_training()
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
