"""Trains, exports and tests one run, exactly as `emolens train` would."""

import platform
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

import emolens
from emolens.runtime.graph import available_cpus
from emolens.training.finishing import data_fingerprint, row_counts
from emolens.training.pipeline import train_splits
from emolens.training.splits import Splits
from recipes.papers.recipe import Run
from recipes.papers.records import RunRecord, save_record


def perform(
    run: Run, splits: Splits, folder: Path, encoders: Path | None, example: str | None
) -> RunRecord:
    """Leave the run's record in `folder`. Its model is thrown away."""
    config, encoder = run.config, run.config.settings.get("encoder")
    if encoders and encoder and (encoders / encoder).is_dir():
        settings = config.settings | {"encoder": str(encoders / encoder)}
        config = config.model_copy(update={"settings": settings})
    started, reports = time.monotonic(), []
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, run.system)
        train_splits(
            replace(splits, test=None),
            config,
            output,
            progress=lambda *_: reports.append(time.monotonic()),
        )
        exported = time.monotonic()
        # The papers' data is English, and their figures count every row.
        model = emolens.load(output, language="any", threads=torch.get_num_threads())
        evaluation = emolens.evaluate(model, splits.test, include_seen=True)
        record = RunRecord(
            config=run.config,
            fingerprint=data_fingerprint(splits),
            rows=row_counts(splits),
            seen_test_rows=evaluation.seen.rows if evaluation.seen else 0,
            notes=splits.notes,
            labels=evaluation.outcomes.labels,
            multi_label=evaluation.multi_label,
            accuracy=evaluation.accuracy,
            precision=model.manifest.precision,
            megabytes=sum(path.stat().st_size for path in output.iterdir()) / 1e6,
            hardware=_hardware(),
            seconds={
                "preparing": reports[0] - started,
                "training": reports[-1] - reports[0],
                "exporting": exported - reports[-1],
                "testing": time.monotonic() - exported,
            },
            history=model.manifest.provenance.history,
            attention=model.explain(example).attention if example else [],
        )
    save_record(folder, run, record, evaluation.outcomes)
    if torch.cuda.is_available():
        torch.cuda.empty_cache()  # other processes share the card
    return record


def _hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if "model name" in line).partition(": ")[2]
    cores = f"{torch.get_num_threads()} of {available_cpus()} cores of {processor}"
    card = f"{torch.cuda.get_device_name()} and " if torch.cuda.is_available() else ""
    return f"{card}{cores}, PyTorch {torch.__version__}"
