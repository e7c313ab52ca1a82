"""Tells which emotions a text expresses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emolens.errors import EmolensError, InputError, MissingExtraError, ModelError

if TYPE_CHECKING:
    from emolens.runtime.model import Model, load
    from emolens.runtime.results import Prediction

__all__ = [
    "EmolensError",
    "InputError",
    "MissingExtraError",
    "Model",
    "ModelError",
    "Prediction",
    "load",
]

# Imported on first use, so that `import emolens` is instant and needs no extra.
_HOMES = {
    "Model": "runtime.model",
    "Prediction": "runtime.results",
    "load": "runtime.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
