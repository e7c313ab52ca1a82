"""`calibrate`: new labels for a ready model, from a few hundred rows and without PyTorch.

The graph stays as it is. A ridge regression maps its logits to the user's labels.
"""

import shutil
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from emolens.errors import InputError
from emolens.files import StrPath, public_name
from emolens.runtime.decisions import probabilities
from emolens.runtime.manifest import LabelSet, Mixing, Provenance
from emolens.runtime.model import Model, load
from emolens.tables import ReadOptions
from emolens.text.language import foreign_language
from emolens.training.calibration import calibrated, minimise
from emolens.training.config import TrainConfig, validated
from emolens.training.finishing import LABEL_SET_NAME, TrainingResult, data_fingerprint, finish
from emolens.training.output import checked_output, new_model
from emolens.training.reading import read_splits
from emolens.training.splits import Splits, unseen_by

_FOLDS = 5
_STRENGTHS = (1.0, 4.0, 16.0, 64.0, 256.0)
_TEST_SHARE = 0.2
_MOST_CELLS = 20_000_000  # rows times labels, of which the fit holds a dozen float64 copies


def calibrate(
    data: Any,
    output: StrPath,
    *,
    model: StrPath = "default",
    test: Any = None,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | list[str] | None = None,
    thread_column: str | None = None,
    author_column: str | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
    on_note: Callable[[str], None] | None = None,
) -> TrainingResult:
    """Adapt `model` to the labels in `data`, save it in the folder `output`, and test it.

    The arguments mean what they do for `train`.
    """
    base = load(model)
    if base.manifest.context:
        raise InputError(f"{model} reads conversations, which calibrate cannot. Use train.")
    folder = checked_output(output, [data, test, base.folder], overwrite=overwrite)
    splits = read_splits(
        data,
        validated(TrainConfig, {"seed": seed, "test_share": _TEST_SHARE}, "the options"),
        test=test,
        text_column=text_column,
        label_column=label_column,
        context_columns={"thread": thread_column, "author": author_column},
        options=options,
    )
    splits = unseen_by(base, splits, training_too=True)
    splits.tell(on_note)
    texts = splits.training.texts + splits.validation.texts
    if len(texts) * len(splits.training.labels) > _MOST_CELLS:
        raise InputError(
            f"Expected at most {_MOST_CELLS:,} rows times labels to calibrate on, but got "
            f"{len(texts):,} rows of {len(splits.training.labels):,} labels. Use train, which "
            "learns more from so many rows, or give a sample."
        )
    languages = base.manifest.languages
    foreign = sum(bool(foreign_language(text, languages)) for text in texts) if languages else 0
    if 2 * foreign > len(texts):
        raise InputError(
            f"The model reads only {', '.join(languages)}, but most of these texts are in another "
            "language. Use train, which chooses a multilingual encoder."
        )
    update = {
        "label_sets": {LABEL_SET_NAME: _adapted(base, texts, splits, seed)},
        "provenance": Provenance(
            data_fingerprint=data_fingerprint(splits), settings={"seed": seed}
        ),
    }
    origin = (
        f"Adapted from `{public_name(model)}` with `calibrate` of emolens {version('emolens')}."
    )
    with new_model(folder) as draft:
        shutil.copytree(base.folder, draft, copy_function=shutil.copyfile)
        base.manifest.model_copy(update=update).write(draft)
        evaluation = finish(draft, folder.name, origin, splits, seen=texts, parent=base)
    return TrainingResult.of(folder, evaluation, splits)


def _adapted(base: Model, texts: list[str], splits: Splits, seed: int) -> LabelSet:
    """Fit the map on all rows, and choose its strength and calibration by cross-validation."""
    labels, multi_label = splits.training.labels, splits.training.multi_label
    targets = np.vstack([splits.training.targets, splits.validation.targets]).astype(float)
    label_set = LabelSet.uncalibrated(labels, multi_label=multi_label)
    known = list(base.manifest.label_sets.values())
    inputs = base.logits(texts, known)
    # A label that the base model has by name starts from that label's logit.
    names = [label.casefold() for each in known for label in each.labels]
    prior = np.zeros((len(names), len(labels)))
    for index, label in enumerate(labels):
        if label.casefold() in names:
            prior[names.index(label.casefold()), index] = 1

    folds = np.random.default_rng(seed).permutation(len(texts)) % _FOLDS

    def held_out_logits(strength: float) -> np.ndarray:
        logits = np.zeros(targets.shape)
        for fold in (folds == number for number in np.unique(folds)):
            weights, bias = _ridge(inputs[~fold], targets[~fold], prior, strength, multi_label)
            logits[fold] = inputs[fold] @ weights + bias
        return logits

    def loss(logits: np.ndarray) -> float:
        scores = probabilities(logits, multi_label=multi_label)
        likelihoods = np.where(targets, scores, 1 - scores) if multi_label else scores[targets > 0]
        return -np.log(likelihoods + 1e-9).sum()

    candidates = {strength: held_out_logits(strength) for strength in _STRENGTHS}
    strength = min(candidates, key=lambda strength: loss(candidates[strength]))
    weights, bias = _ridge(inputs, targets, prior, strength, multi_label)
    fitted = calibrated(label_set, candidates[strength], targets)
    update = {
        "mixing": Mixing(inputs=known, weights=weights.round(6).tolist()),
        "bias": (bias * fitted.scale + fitted.bias).round(6).tolist(),
    }
    return fitted.model_copy(update=update)


def _ridge(
    inputs: np.ndarray, targets: np.ndarray, prior: np.ndarray, strength: float, multi_label: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and bias of a logistic regression whose weights are drawn towards `prior`."""
    centre = inputs.mean(axis=0)
    design = np.c_[inputs - centre, np.ones(len(inputs))]
    start = np.vstack([prior, centre @ prior])
    penalty = np.r_[np.full(len(prior), strength), 0.01][:, None]

    def gradient(weights: np.ndarray) -> np.ndarray:
        errors = probabilities(design @ weights, multi_label=multi_label) - targets
        return design.T @ errors + penalty * (weights - start)

    fitted = minimise(gradient, start)
    return fitted[:-1], fitted[-1] - centre @ fitted[:-1]
