"""Runs whatever is not done yet, in a pool of processes, longest first."""

import os
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from emolens.training.finishing import data_fingerprint
from emolens.training.splits import Splits
from recipes.papers.data import read_data
from recipes.papers.recipe import Recipe, Run
from recipes.papers.records import RunRecord, read_record

# A step through a pretrained encoder takes about this many steps of a word-level network.
_ENCODER_COST = 4


def pending(
    runs: list[Run], recipes: dict[str, Recipe], data: Path, folder: Path, rows: int | None
) -> list[tuple[Run, Splits]]:
    """The runs that `folder` has no record of, each with its data, longest first."""
    read: dict[str, tuple[Splits, str]] = {}
    waiting = []
    for run in runs:
        source = recipes[run.recipe].data[run.data]
        if (key := source.model_dump_json(exclude={"description"})) not in read:
            splits = read_data(source, data, rows)
            read[key] = splits, data_fingerprint(splits)
        splits, fingerprint = read[key]
        record = read_record(folder, run)
        if record is None or record.fingerprint != fingerprint:
            waiting.append((run, splits))
    return sorted(waiting, key=lambda job: -_cost(*job))


def most_steps(run: Run, splits: Splits) -> int:
    """About how many steps the run takes if it never stops early; 0 if its recipe does not say."""
    schedule, targets = run.config.schedule, splits.training.targets
    oversampled = run.config.balance == "oversample"
    rows = targets.sum(axis=0).max() * targets.shape[1] if oversampled else len(targets)
    return int(schedule.get("epochs", 0) * -(-rows // schedule.get("batch_size", 32)))


def start_pool(jobs: int) -> ProcessPoolExecutor:
    """Workers that import PyTorch at once, while the caller reads the data."""
    if jobs > 1:
        os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _import_worker)
    for _ in range(jobs):
        pool.submit(int)  # a pool starts a process only when it has work for one
    return pool


def perform_all(
    pool: ProcessPoolExecutor,
    waiting: list[tuple[Run, Splits]],
    recipes: dict[str, Recipe],
    folder: Path,
    encoders: Path | None,
) -> list[Run]:
    """Return the runs that failed. A failure stops no other run."""
    futures = {
        pool.submit(_perform, run, splits, folder, encoders, recipes[run.recipe].example): run
        for run, splits in waiting
    }
    failed = []
    for place, future in enumerate(as_completed(futures), 1):
        run = futures[future]
        if error := future.exception():
            failed.append(run)
            outcome = "FAILED\n" + "".join(traceback.format_exception(error))
        else:
            record = future.result()
            times = ", ".join(f"{stage} {s:.0f} s" for stage, s in record.seconds.items())
            outcome = f"accuracy {record.accuracy:.4f}, {record.precision}; {times}"
        print(f"[{place}/{len(futures)}] {run.name}: {outcome}", file=sys.stderr, flush=True)
    return failed


def _cost(run: Run, splits: Splits) -> int:
    return most_steps(run, splits) * (_ENCODER_COST if "encoder" in run.config.settings else 1)


def _import_worker() -> Any:
    return import_module("recipes.papers.worker")


def _perform(*arguments: Any) -> RunRecord:
    return _import_worker().perform(*arguments)
