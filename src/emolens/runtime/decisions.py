"""From logits to scores, and from scores to labels."""

import numpy as np
from numpy.typing import NDArray

from emolens.runtime.features import Rows
from emolens.runtime.manifest import LabelSet


def probabilities(logits: np.ndarray, *, multi_label: bool) -> np.ndarray:
    """Sigmoid of each logit, or softmax along the last axis."""
    if multi_label:
        return 1 / (1 + np.exp(-np.maximum(logits, -80)))
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def calibrated_scores(logits: np.ndarray, label_set: LabelSet) -> NDArray[np.float32]:
    calibrated = logits * label_set.scale + label_set.bias
    return probabilities(calibrated, multi_label=label_set.multi_label).astype(np.float32)


def decide(scores: np.ndarray, label_set: LabelSet) -> tuple[Rows, NDArray[np.bool_]]:
    """Each row's main label, and the labels that hold [rows, labels]."""
    holds = scores >= label_set.thresholds
    # Any label that passes its threshold outranks all that do not.
    best = np.add(scores, holds * 2.0).argmax(axis=1)
    if not label_set.multi_label:
        holds[:] = False
    elif label_set.neutral_stands_alone:
        holds[best == label_set.neutral_index] = False
        holds[:, label_set.neutral_index] = False
    holds[np.arange(len(best)), best] = True
    return best, holds
