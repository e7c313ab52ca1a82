"""Trains the teacher on people's labels, and has it score the pool."""

from pathlib import Path

import numpy as np
import torch

from emolens.runtime.decisions import probabilities
from emolens.runtime.windowing import split_windows
from emolens.training.classifier import Classifier
from emolens.training.encoders.hub import load_hub_encoder
from emolens.training.examples import Examples, run_network
from emolens.training.loop import fit
from emolens.training.tasks import Classification
from recipes.bundled import sources
from recipes.bundled.settings import TeacherSettings
from recipes.bundled.sources import BASIC, COLUMNS, FINE, OUTPUTS

_WINDOW = 256


def score_pool(settings: TeacherSettings, data: Path, output: Path) -> None:
    """Save the mean scores of one teacher for each seed."""
    xed, brighter = [part[::3] for part in sources.xed(data)], sources.brighter(data, "train")
    training = sources.joined([sources.goemotions(data, "train"), brighter, brighter, xed])
    texts, scores = sources.pool(data, "scored")[0], []
    for seed in settings.seeds:
        torch.manual_seed(seed)
        encoder, featuriser = load_hub_encoder(settings.encoder)
        network = Classifier(encoder, COLUMNS)
        task = Classification(
            Examples.of(*training, featuriser, _WINDOW),
            Examples.of(*sources.goemotions(data, "dev"), featuriser, _WINDOW),
            OUTPUTS,
        )
        checkpoint = output.with_name(f"teacher-{seed}.pt")
        print(*fit(network, task, settings.schedule, seed=seed, checkpoint=checkpoint), sep="\n")
        windows = split_windows(texts, featuriser, _WINDOW)
        logits = windows.mean(run_network(network, windows.features, windows.rows))
        scores.append(probabilities(logits, multi_label=True))
    fine, basic = np.hsplit(np.mean(scores, axis=0).astype(np.float16), [len(FINE)])
    np.savez_compressed(output, fine=fine, basic=basic, fine_labels=FINE, basic_labels=BASIC)
