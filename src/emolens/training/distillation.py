"""`distill`: a small, fast model that learns a large one's scores from unlabelled text."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field

from emolens.errors import InputError
from emolens.files import StrPath, public_name
from emolens.runtime.decisions import calibrated_scores
from emolens.runtime.manifest import GRAPH_FILE, LabelSet, Provenance, Record
from emolens.runtime.model import Model, load
from emolens.tables import ReadOptions, Table, open_table
from emolens.tables.table import count_rows
from emolens.text.cells import as_text
from emolens.text.fingerprints import fingerprints
from emolens.training.augmentation import variations
from emolens.training.cards import write_card
from emolens.training.config import ConfigSource, overridden, read_config, validated
from emolens.training.examples import Examples
from emolens.training.export.folder import Exportable, write_folder
from emolens.training.finishing import record_seen
from emolens.training.loop import Progress
from emolens.training.output import SCORES_FILE, checked_output, checkpoint_folder, new_model
from emolens.training.schedule import schedule_for
from emolens.training.starting import encoder_for, pretrained, window_for
from emolens.training.students import Student, new_student, softened, teach
from emolens.training.tasks import Classification

_FEWEST_TEXTS = 50
_MOST_HELD_OUT = 2000
_SCORED_AT_ONCE = 512
_SCORING = "Scoring with the teacher"
_MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class DistillConfig(Record):
    """Settings of `distill`.

    Attributes:
        encoder: What the student starts from, as for `train`.
        shape: Cut a new student of this size out of `encoder`, an uncased English BERT.
        variations: Altered texts for the teacher to score, for each real one.
    """

    encoder: str | None = None
    shape: Student | None = None
    variations: float = Field(2.0, ge=0)
    temperature: float = Field(1.5, gt=0)
    schedule: dict[str, Any] = {}
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class Distilled:
    """A student, and how often it gives its teacher's label on texts that it never saw."""

    model: Model
    agreement: float
    test_texts: int

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"model": self.model.source}


def distill(
    data: Any,
    output: StrPath,
    *,
    teacher: StrPath,
    encoder: str | None = None,
    config: ConfigSource = None,
    text_column: str | None = None,
    options: ReadOptions | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_note: Callable[[str], None] | None = None,
    on_progress: Progress | None = None,
) -> Distilled:
    """Train a student on the scores that the model `teacher` gives to the texts in `data`.

    The other arguments mean what they do for `train`.
    """
    fields = read_config(config) | ({"encoder": encoder} if encoder else {})
    settings = validated(DistillConfig, fields, "the configuration")
    large = load(teacher)
    folder = checked_output(output, [data, config, large.folder], overwrite=overwrite)
    table = open_table(data, options, expected=[text_column])
    texts, notes = _distinct_texts(table, text_column, large, settings.seed)
    if on_note:
        for note in notes:
            on_note(note)
    held_out = min(_MOST_HELD_OUT, len(texts) // 10)
    test, validation, real = texts[:held_out], texts[held_out : 2 * held_out], texts[2 * held_out :]
    lessons = real + variations(real, round(len(real) * settings.variations), seed=settings.seed)

    label_sets = dict(_side_by_side(large))
    outputs = list(label_sets.values())
    names = [label for label_set in outputs for label in label_set.labels]
    torch.manual_seed(settings.seed)
    if settings.shape:
        source = settings.encoder or _MINILM
        network, featuriser = new_student(source, settings.shape, len(names))
    else:
        source = settings.encoder or encoder_for(real)
        network, featuriser = pretrained(source, names)
    window = window_for(real, featuriser, network.encoder.max_tokens)
    suggested = schedule_for(len(lessons), network.encoder.learning_rate)
    schedule = overridden(suggested, settings.schedule)

    with (large.folder / GRAPH_FILE).open("rb") as graph:
        weights = hashlib.file_digest(graph, "sha256").hexdigest()
    run = [texts, settings.model_dump(), large.manifest.model_dump(), weights]
    checkpoints = checkpoint_folder(folder, run, resume=resume, overwrite=overwrite)
    scores = _teacher_scores(large, lessons + validation, checkpoints / SCORES_FILE, on_progress)
    targets, validation_targets = np.split(scores, [len(lessons)])
    task = Classification(
        Examples.of(lessons, softened(targets, outputs, settings.temperature), featuriser, window),
        Examples.of(validation, validation_targets, featuriser, window),
        outputs,
        temperature=settings.temperature,
    )
    history = teach(
        network,
        settings.shape,
        task,
        schedule,
        seed=settings.seed,
        checkpoints=checkpoints,
        progress=on_progress,
    )
    with new_model(folder, checkpoints) as draft:
        student = Exportable(network, featuriser, network.describe(source), window)
        recorded = settings.model_dump() | {"encoder": public_name(source)}
        update = {
            "languages": large.manifest.languages,
            "provenance": Provenance(settings=recorded, history=history),
        }
        write_folder(draft, student, label_sets, validation).model_copy(update=update).write(draft)
        record_seen(draft, real, large)
        small = load(draft)
        agreement = float(np.mean(small.results(test).best == large.results(test).best))
        origin = (
            f"Distilled from `{public_name(teacher)}` on {len(real):,} model-labelled texts. It "
            f"gives the teacher's label for {agreement:.1%} of {len(test):,} held-out texts. That "
            "is agreement, not accuracy: `emolens evaluate` measures that on labelled rows."
        )
        write_card(small, folder.name, origin, {})
    return Distilled(load(folder.resolve()), agreement, len(test))


def _distinct_texts(
    table: Table, text_column: str | None, teacher: Model, seed: int
) -> tuple[list[str], list[str]]:
    """The texts that `teacher` can judge, once each and shuffled, and notes on the rest."""
    [cells] = table.read([table.text_column(text_column)]).columns
    texts = [text for text in map(as_text, cells) if teacher.status(text) == "ok"]
    _, distinct = np.unique(fingerprints(texts), return_index=True)
    if len(distinct) < _FEWEST_TEXTS:
        raise InputError(
            f"Expected {_FEWEST_TEXTS} or more different texts that the teacher can read, but "
            f"{table.name} has {len(distinct)}. A good student needs tens of thousands."
        )
    notes = table.reading_notes()
    if left_out := len(cells) - len(distinct):
        notes.append(
            f"Left out {count_rows(left_out)} whose text is empty, repeats another's, or is one "
            "that the teacher cannot read."
        )
    return [texts[row] for row in np.random.default_rng(seed).permutation(distinct)], notes


def _side_by_side(teacher: Model) -> Iterator[tuple[str, LabelSet]]:
    """The teacher's label sets on consecutive outputs. Its calibration is in its scores."""
    label_sets = teacher.manifest.label_sets
    starts = accumulate((len(each.labels) for each in label_sets.values()), initial=0)
    for (name, each), start in zip(label_sets.items(), starts, strict=False):
        plain = LabelSet.uncalibrated(each.labels, multi_label=each.multi_label, first_column=start)
        kept = each.model_dump(include={"thresholds", "neutral", "neutral_stands_alone"})
        yield name, plain.model_copy(update=kept)


def _teacher_scores(
    teacher: Model, texts: list[str], saved: Path, progress: Progress | None
) -> np.ndarray:
    """Calibrated scores of every label set. Those that the file `saved` holds are not redone."""
    label_sets = list(teacher.manifest.label_sets.values())
    ends = list(accumulate(len(each.labels) for each in label_sets))
    row_bytes = ends[-1] * np.float32().nbytes
    saved.touch()
    done = saved.stat().st_size // row_bytes  # a kill may have cut the last row short
    with saved.open("r+b") as file:
        file.seek(done * row_bytes)
        for start in range(done, len(texts), _SCORED_AT_ONCE):
            if progress:
                progress(start / len(texts), _SCORING)
            logits = teacher.logits(texts[start : start + _SCORED_AT_ONCE], label_sets)
            parts = map(calibrated_scores, np.hsplit(logits, ends), label_sets)
            file.write(np.hstack(list(parts)).tobytes())
            file.flush()
    if progress and done < len(texts):
        progress(1.0, _SCORING)
    return np.fromfile(saved, np.float32).reshape(len(texts), -1)
