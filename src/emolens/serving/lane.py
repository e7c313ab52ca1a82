"""A bounded queue of work for one model, in which waiting texts share a batch."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from emolens.runtime.model import Model
from emolens.runtime.results import Prediction
from emolens.serving.refusals import Refusal

Result = TypeVar("Result")

# One batch is prepared and answered while the other keeps the cores busy.
_BATCHES_AT_ONCE = 2
_BATCH_CHARACTERS = 16_000


@dataclass(slots=True)
class _Job:
    work: list[str] | Callable[[Model], Any]
    answer: asyncio.Future[Any]


class Lane:
    """Work starts as soon as a thread is free, so a batch is whatever came in the meantime.

    Use it from one event loop. The threads touch nothing but the model.
    """

    def __init__(self, model: Model, capacity: int, on_batch: Callable[[int], None]) -> None:
        self.model = model
        self.held = 0  # jobs waiting or running
        self._capacity = capacity
        self._on_batch = on_batch
        self._waiting: deque[_Job] = deque()
        self._free_threads = _BATCHES_AT_ONCE
        self._threads = ThreadPoolExecutor(_BATCHES_AT_ONCE, "emolens-lane")

    def predict(self, texts: list[str]) -> asyncio.Future[list[Prediction]]:
        return self._accept(texts)

    def run(self, work: Callable[[Model], Result]) -> asyncio.Future[Result]:
        """Queue work that shares nothing with other requests."""
        return self._accept(work)

    def _accept(self, work: list[str] | Callable[[Model], Any]) -> asyncio.Future[Any]:
        if self.held >= self._capacity:
            raise Refusal.overloaded()
        loop = asyncio.get_running_loop()
        job = _Job(work, loop.create_future())
        if self._free_threads and not self._waiting:
            # Requests that were read in this turn of the loop join in, and nobody waits.
            loop.call_soon(self._start_waiting)
        self._waiting.append(job)
        self.held += 1
        return job.answer

    def _start_waiting(self) -> None:
        while self._free_threads and self._waiting:
            self._free_threads -= 1
            self._threads.submit(self._work, self._next_batch(), asyncio.get_running_loop())

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        characters = 0
        while self._waiting and isinstance(texts := self._waiting[0].work, list):
            characters += sum(map(len, texts)) + len(texts)
            if batch and characters > _BATCH_CHARACTERS:
                break
            batch.append(self._waiting.popleft())
        return batch or [self._waiting.popleft()]

    def _work(self, batch: list[_Job], loop: asyncio.AbstractEventLoop) -> None:
        outcomes: list[Any]
        try:
            outcomes = self._results([job.work for job in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        loop.call_soon_threadsafe(self._finish, batch, outcomes)

    def _results(self, works: list[Any]) -> list[Any]:
        if callable(works[0]):
            return [works[0](self.model)]
        texts = [text for work in works for text in work]
        self._on_batch(len(texts))
        predictions = self.model.stream(texts)
        return [[next(predictions) for _ in work] for work in works]

    def _finish(self, batch: list[_Job], outcomes: list[Any]) -> None:
        self.held -= len(batch)
        self._free_threads += 1
        self._start_waiting()
        for job, outcome in zip(batch, outcomes, strict=True):
            if job.answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.answer.set_exception(outcome)
            else:
                job.answer.set_result(outcome)
