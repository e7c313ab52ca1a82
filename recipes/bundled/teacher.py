"""Fine-tunes large models and has them score texts: the teacher, and its assistant."""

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
from recipes.bundled.sources import BASIC, COLUMNS, FINE, OUTPUTS, Labelled

_WINDOW = 256


def score_pool(settings: TeacherSettings, data: Path, output: Path) -> None:
    """Train the teacher on people's labels, and save its scores for the scored pool."""
    xed, brighter = [part[::3] for part in sources.xed(data)], sources.brighter(data, "train")
    training = sources.joined([sources.goemotions(data, "train"), brighter, brighter, xed])
    texts = sources.pool(data, "scored")[0]
    scores = large_model_scores(settings, training, texts, data, output.with_suffix(""))
    fine, basic = np.hsplit(scores.astype(np.float16), [len(FINE)])
    np.savez_compressed(output, fine=fine, basic=basic, fine_labels=FINE, basic_labels=BASIC)


def large_model_scores(
    settings: TeacherSettings,
    training: Labelled,
    texts: list[str],
    data: Path,
    checkpoint_stem: Path,
    *,
    repeats: np.ndarray | None = None,
) -> np.ndarray:
    """The mean scores for `texts` of one model for each seed, fine-tuned on `training`."""
    scores = []
    for seed in settings.seeds:
        torch.manual_seed(seed)
        encoder, featuriser = load_hub_encoder(settings.encoder)
        network = Classifier(encoder, COLUMNS)
        examples = Examples.of(*training, featuriser, _WINDOW)
        task = Classification(
            examples if repeats is None else examples.repeated(repeats),
            Examples.of(*sources.goemotions(data, "dev"), featuriser, _WINDOW),
            OUTPUTS,
        )
        checkpoint = checkpoint_stem.with_suffix(f".{seed}.pt")
        history = fit(network, task, settings.schedule, seed=seed, checkpoint=checkpoint)
        print(*history, sep="\n", flush=True)
        windows = split_windows(texts, featuriser, _WINDOW)
        logits = windows.mean(run_network(network, windows.features, windows.rows))
        scores.append(probabilities(logits, multi_label=True))
    return np.mean(scores, axis=0)
