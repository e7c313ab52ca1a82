"""Turns logits into honest probabilities and picks thresholds. It needs only NumPy."""

from collections.abc import Callable

import numpy as np

from emolens.runtime.decisions import calibrated_scores, probabilities
from emolens.runtime.manifest import LabelSet

# How firmly a label's own scale and bias are held to the shared ones, in rows' worth of evidence.
_SCALE_PRIOR = 30.0
_BIAS_PRIOR = 4.0
_THRESHOLDS = np.linspace(-4.5, 2.5, 141)  # as logits
_THRESHOLD_BLUR = 0.2


def calibrated(
    label_set: LabelSet, logits: np.ndarray, targets: np.ndarray, *, per_label: bool = True
) -> LabelSet:
    """`label_set` with the scale, bias and thresholds that suit held-out `logits` and `targets`.

    A NaN target of a multi-label set is unknown, and left out. Unless `per_label`, all labels share
    one scale and bias, so that their order in each text stays as it was.
    """
    count, multi_label = logits.shape[1], label_set.multi_label
    targets = targets.astype(float)
    own_scale = float(per_label and multi_label)  # a softmax has one temperature
    own_bias = float(per_label)

    def affine(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        log_scale, bias = values.reshape(2, count + 1)
        return np.exp(log_scale[0] + own_scale * log_scale[1:]), bias[0] + own_bias * bias[1:]

    def gradient(values: np.ndarray) -> np.ndarray:
        scale, bias = affine(values)
        errors = np.nan_to_num(
            probabilities(logits * scale + bias, multi_label=multi_label) - targets
        )
        by_scale, by_bias = (errors * logits).sum(axis=0) * scale, errors.sum(axis=0)
        return (
            np.r_[by_scale.sum(), own_scale * by_scale, by_bias.sum(), own_bias * by_bias]
            + priors * values
        )

    # The weak prior on the shared scale keeps a flawless validation set from giving certainty.
    priors = np.r_[1.0, np.full(count, _SCALE_PRIOR), 0.1, np.full(count, _BIAS_PRIOR)]
    scale, bias = affine(minimise(gradient, np.zeros(2 * count + 2)))
    fitted = label_set.model_copy(update={"scale": _short(scale), "bias": _short(bias)})
    if not multi_label:
        return fitted
    scores = calibrated_scores(logits, fitted)
    thresholds = [_threshold(scores[:, label], targets[:, label]) for label in range(count)]
    return fitted.model_copy(update={"thresholds": _short(np.array(thresholds))})


def minimise(gradient: Callable[[np.ndarray], np.ndarray], start: np.ndarray) -> np.ndarray:
    """The minimum of a smooth convex function, by resilient propagation (iRprop-)."""
    values, steps, previous = start.astype(float), np.full(start.shape, 0.02), np.zeros(start.shape)
    for _ in range(300):
        direction = np.sign(gradient(values))
        turn = direction * previous
        steps = np.minimum(steps * np.select([turn > 0, turn < 0], [1.2, 0.5], 1.0), 0.5)
        previous = np.where(turn < 0, 0, direction)
        values -= previous * steps
    return values


def _threshold(scores: np.ndarray, targets: np.ndarray) -> float:
    """The threshold of highest F1, smoothed so that a few rows of a rare label cannot set it."""
    known = ~np.isnan(targets)
    scores = scores[known].astype(float).clip(1e-6, 1 - 1e-6)
    truth = (targets[known] + scores) / 2
    logits, true_rows = np.log(scores / (1 - scores)), truth.sum()

    def f1(threshold: float) -> float:
        chosen = probabilities((logits - threshold) / _THRESHOLD_BLUR, multi_label=True)
        return 2 * chosen @ truth / (chosen.sum() + true_rows)

    return float(probabilities(max(_THRESHOLDS, key=f1), multi_label=True))


def _short(values: np.ndarray) -> list[float]:
    return values.round(5).tolist()
