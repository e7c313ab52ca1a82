"""Trains a small network on a teacher's scores, cutting it down on the way."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from emolens.runtime.decisions import probabilities
from emolens.runtime.featurisers import Featuriser
from emolens.runtime.manifest import LabelSet, Record
from emolens.training.classifier import Classifier
from emolens.training.encoders.from_bert import convolution_from_bert, transformer_from_bert
from emolens.training.encoders.pruning import prune
from emolens.training.encoders.transformer import TransformerEncoder
from emolens.training.examples import device_of
from emolens.training.loop import History, Progress, fit
from emolens.training.schedule import Schedule
from emolens.training.tasks import Classification

# The share of training before the first cut, between the two cuts, and after the second.
_STAGE_SHARES = (0.1, 0.1, 0.8)
_IMPORTANCE_BATCHES = 48


class TransformerStudent(Record):
    """The first `layers` layers of a BERT, pruned to `heads` and `feed_forward` units each."""

    layers: int = Field(gt=0)
    heads: int = Field(gt=0)
    feed_forward: int = Field(gt=0)


class ConvolutionStudent(Record):
    """Gated convolutions over a BERT's embeddings, reduced to `width`."""

    layers: int = Field(gt=0)
    width: int = Field(gt=0)


Student = TransformerStudent | ConvolutionStudent


def new_student(source: str, student: Student, outputs: int) -> tuple[Classifier, Featuriser]:
    """The student as it starts, before any pruning."""
    if isinstance(student, TransformerStudent):
        transformer, featuriser = transformer_from_bert(source, student.layers)
        return Classifier(transformer, outputs, hidden=transformer.width), featuriser
    convolution, featuriser = convolution_from_bert(source, student.layers, student.width)
    return Classifier(convolution, outputs, hidden=4 * convolution.width), featuriser


def softened(scores: np.ndarray, label_sets: Sequence[LabelSet], temperature: float) -> np.ndarray:
    """The teacher's scores with their logits divided by `temperature`."""
    parts = []
    for label_set in label_sets:
        part = scores[:, label_set.columns].astype(np.float32).clip(1e-6, 1 - 1e-6)
        logits = np.log(part / (1 - part) if label_set.multi_label else part)
        parts.append(probabilities(logits / temperature, multi_label=label_set.multi_label))
    return np.hstack(parts)


def teach(
    network: Classifier,
    student: Student | None,
    task: Classification,
    schedule: Schedule,
    *,
    seed: int = 0,
    checkpoints: Path | None = None,
    progress: Progress | None = None,
) -> History:
    """Train `network` in place. A transformer `student` reaches its size in two cuts."""
    history: History = []
    pruned = student if isinstance(student, TransformerStudent) else None
    for stage, share in enumerate(_STAGE_SHARES if pruned else [1.0]):
        if pruned and stage:
            _cut(network, pruned, task, schedule, share=stage / 2, seed=seed)
        minutes = schedule.max_minutes and schedule.max_minutes * share
        part = {"epochs": max(1, round(schedule.epochs * share)), "max_minutes": minutes}
        history += fit(
            network,
            task,
            schedule.model_copy(update=part),
            seed=seed + stage,
            checkpoint=checkpoints and checkpoints / f"stage-{stage}.pt",
            progress=progress,
        )
    return [{**figures, "epoch": epoch} for epoch, figures in enumerate(history, 1)]


def _cut(
    network: Classifier,
    student: TransformerStudent,
    task: Classification,
    schedule: Schedule,
    *,
    share: float,
    seed: int,
) -> None:
    """Go `share` of the way, in ratio, from the encoder's present size to the student's."""
    encoder = network.encoder
    assert isinstance(encoder, TransformerEncoder)

    def towards(now: int, goal: int) -> int:
        return min(now, round(now ** (1 - share) * goal**share))

    batches = task.batches(schedule.batch_size, np.random.default_rng(seed))[:_IMPORTANCE_BATCHES]
    network.encoder = prune(
        encoder,
        (task.loss(network, batch, device_of(network)) for batch in batches),
        heads=towards(encoder.shape.heads, student.heads),
        feed_forward=towards(encoder.shape.feed_forward, student.feed_forward),
    )
