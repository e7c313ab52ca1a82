"""The two large models: the teacher, and the assistant that extends its scores to any text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emolens.runtime.decisions import probabilities
from emolens.training.classifier import Classifier
from emolens.training.encoders.hub import load_hub_encoder
from emolens.training.examples import Examples, run_network
from emolens.training.loop import fit
from emolens.training.tasks import Classification
from recipes.bundled import sources
from recipes.bundled.settings import TeacherSettings
from recipes.bundled.sources import BASIC, COLUMNS, FINE, OUTPUTS, Labelled

_WINDOW = 256


def train_and_score(
    settings: TeacherSettings, training: Labelled, texts: Sequence[str], data: Path
) -> np.ndarray:
    """The mean score that models trained with each seed give to `texts`."""
    total = np.zeros((len(texts), COLUMNS), np.float32)
    for seed in settings.seeds:
        encoder, featuriser = load_hub_encoder(settings.encoder)
        network = Classifier(encoder, COLUMNS)
        task = Classification(
            Examples.of(*training, featuriser, _WINDOW),
            Examples.of(*sources.goemotions(data, "dev"), featuriser, _WINDOW),
            OUTPUTS,
        )
        print(*fit(network, task, settings.schedule, seed=seed), sep="\n", flush=True)
        features = featuriser.encode(texts)
        # Longer texts keep zero scores: no student is shown them.
        rows = np.flatnonzero(features.lengths <= encoder.max_tokens)
        total[rows] += probabilities(run_network(network, features, rows), multi_label=True)
    return total / len(settings.seeds)


def score_pool(settings: TeacherSettings, data: Path, output: Path) -> None:
    """Train the teacher on people's labels, and save its scores for the scored pool."""
    xed_texts, xed_targets = sources.xed(data)
    brighter = sources.brighter(data, "train")
    parts = [
        sources.goemotions(data, "train"),
        brighter,
        brighter,
        (xed_texts[::3], xed_targets[::3]),
    ]
    scores = train_and_score(settings, joined(parts), sources.pool(data, "scored")[0], data)
    fine, basic = np.hsplit(scores.astype(np.float16), [len(FINE)])
    np.savez_compressed(output, fine=fine, basic=basic, fine_labels=FINE, basic_labels=BASIC)


def joined(parts: Sequence[Labelled]) -> Labelled:
    return [text for texts, _ in parts for text in texts], np.vstack([part[1] for part in parts])
