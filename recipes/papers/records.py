"""What a finished run leaves behind: enough for every table and plot, and no model or text."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from emolens.evaluation import Outcomes
from emolens.explanation.results import Heatmap
from emolens.files import written_aside
from emolens.runtime.manifest import Record
from emolens.training.config import TrainConfig
from recipes.papers.recipe import Run


class RunRecord(Record):
    """The file NAME.json. NAME.npz beside it holds the outcome of each test row.

    Attributes:
        fingerprint: Of the training and validation rows.
        seen_test_rows: How many test texts are training texts too.
        seconds: For "preparing" (the encoder, vocabulary and word vectors), "training",
            "exporting" (with calibration) and "testing".
    """

    config: TrainConfig
    fingerprint: str
    rows: dict[str, int]
    seen_test_rows: int
    notes: list[str]
    labels: list[str]
    multi_label: bool
    accuracy: float
    precision: str
    megabytes: float
    hardware: str
    seconds: dict[str, float]
    history: list[dict[str, float]]
    attention: list[Heatmap]


def save_record(folder: Path, run: Run, record: RunRecord, outcomes: Outcomes) -> None:
    path = folder / run.name
    path.parent.mkdir(parents=True, exist_ok=True)
    small = replace(outcomes, scores=outcomes.scores.astype(np.float16))
    arrays = {name: v for name, v in vars(small).items() if isinstance(v, np.ndarray)}
    path.with_suffix(".json").unlink(missing_ok=True)  # it is what marks a run as done
    np.savez_compressed(path.with_suffix(".npz"), **arrays)
    with written_aside(path.with_suffix(".json")) as draft:
        draft.write_text(record.model_dump_json(), "utf-8")


def read_record(folder: Path, run: Run) -> RunRecord | None:
    """None unless the run was finished, with the settings that the recipe has now."""
    path = folder / f"{run.name}.json"
    record = RunRecord.model_validate_json(path.read_bytes()) if path.exists() else None
    return record if record and record.config == run.config else None


def read_outcomes(folder: Path, run: Run, record: RunRecord) -> Outcomes:
    with np.load(folder / f"{run.name}.npz") as saved:
        arrays = dict(saved)
    arrays["scores"] = arrays["scores"].astype(np.float32)
    return Outcomes(record.labels, record.multi_label, **arrays)


def finished_seeds(folder: Path, recipe: str) -> list[int]:
    return sorted({int(path.stem) for path in (folder / recipe).glob("*/*/*.json")})
