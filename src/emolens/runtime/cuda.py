"""Runs a model's graph in half precision on ONNX Runtime's CUDA provider."""

from pathlib import Path
from typing import Any

from emolens.errors import ModelError, require_extra
from emolens.runtime.engine import onnxruntime

_PROVIDER = "CUDAExecutionProvider"
# The higher levels are for CPUs, and crash on some half-precision graphs.
OPTIMISATION = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
_ADVICE = 'docs/scale.md shows how to set one up; or use device="cpu".'


def require_cuda() -> None:
    """Raise unless the installed ONNX Runtime was built for CUDA."""
    if _PROVIDER not in onnxruntime.get_available_providers():
        raise ModelError(
            "The device 'cuda' needs an NVIDIA GPU and onnxruntime-gpu, but the installed ONNX "
            f"Runtime has no CUDA provider. {_ADVICE}"
        )
    require_extra("cuda", "onnx")


def cuda_session(path: Path, options: Any) -> onnxruntime.InferenceSession:
    from emolens.runtime.half_precision import half_precision

    onnxruntime.preload_dlls()  # finds CUDA libraries that were installed with pip
    options.graph_optimization_level = OPTIMISATION
    session = onnxruntime.InferenceSession(
        half_precision(path).SerializeToString(), options, [_PROVIDER]
    )
    # ONNX Runtime falls back to the CPU without raising.
    if _PROVIDER not in session.get_providers():
        raise ModelError(
            f"The device 'cuda' needs a working NVIDIA GPU, but none started. {_ADVICE}"
        )
    session.disable_fallback()
    return session


def gpu_failure(error: Exception) -> ModelError:
    cause = str(error).strip().splitlines()[0].rpartition("]")[2].strip()
    return ModelError(
        f"The GPU could not run the model ({cause}). It may be out of memory: free some, use "
        'fewer threads, or use device="cpu".'
    )
