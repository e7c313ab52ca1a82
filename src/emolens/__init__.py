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
    try:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if not _HOMES[name].startswith("training"):
            raise
        missing = error

    def needs_training_extra(*arguments: object, **options: object) -> None:
        """Raises, with the install command. Only the call fails, so `help(emolens)` works."""
        import_module(f"{__name__}.training").require_training()
        raise missing

    return needs_training_extra


def __dir__() -> list[str]:
    return __all__
