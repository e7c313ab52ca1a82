"""Everything that makes a model folder. It is the only package that imports PyTorch."""

from emolens.errors import require_extra


def require_training() -> None:
    """Raise, with the install command, unless the `train` extra is installed."""
    require_extra("train", "torch", "transformers", "accelerate", "onnx", "sklearn", "optuna")
