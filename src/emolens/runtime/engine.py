"""ONNX Runtime, with its telemetry off. Import it from here, and only when a graph is needed."""

import os

# Its official builds report usage to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

__all__ = ["onnxruntime"]
