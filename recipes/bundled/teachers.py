"""The two large models: the teacher, and the assistant that extends its scores to any text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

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


class Teacher:
    """Large models, one for each seed, whose scores are averaged."""

    def __init__(self, settings: TeacherSettings, training: Labelled, data: Path) -> None:
        self.networks = []
        for seed in settings.seeds:
            torch.manual_seed(seed)
            encoder, self.featuriser = load_hub_encoder(settings.encoder)
            network = Classifier(encoder, COLUMNS)
            task = Classification(
                Examples.of(*training, self.featuriser, _WINDOW),
                Examples.of(*sources.goemotions(data, "dev"), self.featuriser, _WINDOW),
                OUTPUTS,
            )
            print(*fit(network, task, settings.schedule, seed=seed), sep="\n", flush=True)
            self.networks.append(network)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        features = self.featuriser.encode(texts)
        # Longer texts keep zero scores: no student is shown them.
        rows = np.flatnonzero(features.lengths <= _WINDOW)
        total = np.zeros((len(texts), COLUMNS), np.float32)
        for network in self.networks:
            total[rows] += probabilities(run_network(network, features, rows), multi_label=True)
        return total / len(self.networks)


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
    scores = Teacher(settings, joined(parts), data).scores(sources.pool(data, "scored")[0])
    fine, basic = np.hsplit(scores.astype(np.float16), [len(FINE)])
    np.savez_compressed(output, fine=fine, basic=basic, fine_labels=FINE, basic_labels=BASIC)


def joined(parts: Sequence[Labelled]) -> Labelled:
    return [text for texts, _ in parts for text in texts], np.vstack([part[1] for part in parts])
