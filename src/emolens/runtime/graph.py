"""An ONNX graph that opens lazily, once per process, and runs batches on all cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emolens.errors import InputError, ModelError
from emolens.runtime.features import Features, Rows
from emolens.runtime.manifest import damaged

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# On a CPU a batch should stay in the core's cache; a GPU wants all the work it can get.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 65_536}
# Below this, handing work to other threads costs more than it saves.
_INLINE_TOKENS = 96


def available_cpus() -> int:
    """The CPUs that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class _Opened:
    session: "InferenceSession"
    workers: ThreadPoolExecutor


class Graph:
    """Each batch holds texts of one length and runs on one thread.

    Nothing is ever padded, so no arithmetic is wasted, graphs need no mask, and a text's
    outputs cannot depend on its batch-mates or on the number of threads.
    """

    def __init__(self, path: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        if device not in _BATCH_TOKENS:
            raise InputError(f"Expected the device 'cpu' or 'cuda', but got {device!r}.")
        if threads is not None and threads < 1:
            raise InputError(f"Expected one thread or more, but got {threads}.")
        if not path.is_file():
            raise damaged(path, "it is missing")
        if device == "cuda":
            from emolens.runtime.cuda import require_cuda

            require_cuda()
        self._version = _version(path)
        self.path, self.threads, self.device = path, threads, device
        # By process id: threads and locks do not survive a fork.
        self._opened: dict[int, _Opened] = {}
        self._locks: dict[int, threading.Lock] = {}

    @property
    def outputs(self) -> list[str]:
        return [output.name for output in self._open().session.get_outputs()]

    def run(self, inputs: dict[str, np.ndarray], outputs: Sequence[str]) -> list[np.ndarray]:
        """Run one batch on the calling thread."""
        session = self._open().session
        try:
            return session.run(outputs, inputs)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            if self.device == "cuda":
                from emolens.runtime.cuda import gpu_failure

                raise gpu_failure(error) from error
            raise damaged(self.path, error) from error

    def start(
        self, features: Features, rows: Rows, outputs: Sequence[str]
    ) -> Callable[[], list[np.ndarray]]:
        """Start on `rows` of `features` (one or more), and return a function that waits.

        It gives each of `outputs`, which must be per-text arrays, in the order of `rows`.
        """
        lengths = features.lengths[rows]
        order = np.argsort(-lengths, kind="stable")
        batches = (
            features.stack(rows[order[start:end]], length)
            for start, end, length in _batches(lengths[order], _BATCH_TOKENS[self.device])
        )
        run = partial(self.run, outputs=outputs)
        inline = len(rows) == 1 or lengths.sum() < _INLINE_TOKENS
        done = map(run, batches) if inline else self._open().workers.map(run, batches)

        def finish() -> list[np.ndarray]:
            original_order = order.argsort()
            return [np.concatenate(parts)[original_order] for parts in zip(*done, strict=True)]

        return finish

    def _open(self) -> _Opened:
        process = os.getpid()
        if process not in self._opened:
            with self._locks.setdefault(process, threading.Lock()):
                if process not in self._opened:
                    workers = ThreadPoolExecutor(self.threads or available_cpus(), "emolens")
                    self._opened[process] = _Opened(self._session(), workers)
        return self._opened[process]

    def _session(self) -> "InferenceSession":
        from emolens.runtime.engine import onnxruntime

        if _version(self.path) != self._version:
            raise ModelError(f"{self.path.parent} has changed since it was loaded. Load it again.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # failures are raised, not printed as well
        options.enable_mem_pattern = False  # it would keep a plan for every batch shape
        if self.device == "cuda":
            from emolens.runtime.cuda import cuda_session

            return cuda_session(self.path, options)
        try:
            return onnxruntime.InferenceSession(self.path, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise damaged(self.path, error) from error


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _batches(lengths: Rows, budget: int) -> Iterator[tuple[int, int, int]]:
    """Start, end and length of each run of equal `lengths`, cut to about `budget` tokens."""
    changes = (np.flatnonzero(lengths[1:] != lengths[:-1]) + 1).tolist()
    for start, end in zip([0, *changes], [*changes, len(lengths)], strict=True):
        length = int(lengths[start])
        size = max(1, budget // length)
        for first in range(start, end, size):
            yield first, min(first + size, end), length
