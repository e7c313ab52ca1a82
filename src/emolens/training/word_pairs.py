"""A linear model of tokens and token pairs, added to a fine-tuned network where that helps.

It remembers the data's own words and phrases, which a small encoder has little room for.
"""

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn import functional

from emolens.runtime.decisions import probabilities
from emolens.runtime.manifest import LabelSet
from emolens.training.calibration import minimise
from emolens.training.examples import Examples, padded, run_network
from emolens.training.tasks import Classification, validation_scores

_BUCKETS, _MULTIPLIER = 65_521, 31_991  # primes
_SVM_C = 0.4
# Each label costs a fit and a quarter of a megabyte, and each token some 100 bytes while fitting.
_MOST_LABELS, _MOST_TOKENS = 32, 4_000_000
_BATCH = 1024


class WordPairs(nn.Module):
    table: Tensor
    bias: Tensor

    def __init__(self, table: np.ndarray, bias: np.ndarray) -> None:
        """`table` is [buckets, labels]."""
        super().__init__()
        self.register_buffer("table", torch.tensor(table.copy(), dtype=torch.float32))
        self.register_buffer("bias", torch.tensor(bias, dtype=torch.float32))

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        buckets, values = _terms(ids, mask)
        return (functional.embedding(buckets, self.table) * values[..., None]).sum(1) + self.bias


def helpful_word_pairs(network: nn.Module, task: Classification) -> WordPairs | None:
    """What to add to the trained `network`'s logits, or None if validation shows no gain."""
    training, validation, [label_set] = task.training, task.validation, task.label_sets
    lengths = training.features.lengths[training.rows]
    if validation is None or len(label_set.labels) > _MOST_LABELS or lengths.sum() > _MOST_TOKENS:
        return None
    targets = training.targets[training.owners]
    if (targets == targets[0]).all(axis=0).any():
        return None
    terms = _matrix(training)
    svms = [LinearSVC(C=_SVM_C, random_state=0).fit(terms, holds) for holds in targets.T]
    table = np.vstack([svm.coef_ for svm in svms]).T
    bias = np.hstack([svm.intercept_ for svm in svms])

    logits = run_network(network, validation.features, validation.rows)
    margins, truth = _matrix(validation) @ table + bias, validation.targets[validation.owners]
    weight = _weight(logits, margins, truth, label_set)
    alone, together = (
        validation_scores(each, truth, label_set)["validation_score"]
        for each in (logits, logits + weight * margins)
    )
    return WordPairs(weight * table, weight * bias) if together > alone else None


def _terms(ids: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    """The bucket of each token and each pair, and values that give a text unit length."""
    ids = ids.long()
    pairs = (functional.pad(ids, (1, 0))[:, :-1] + 1) * _MULTIPLIER + ids
    real = (torch.ones_like(ids) if mask is None else mask).float()
    values = real / (2 * real.sum(1, keepdim=True)).sqrt()
    return torch.cat([ids, pairs], 1) % _BUCKETS, torch.cat([values, values], 1)


def _matrix(examples: Examples) -> csr_matrix:
    columns, values = [], []
    for start in range(0, len(examples), _BATCH):
        inputs = padded(examples.features, examples.rows[start:][:_BATCH], torch.device("cpu"))
        buckets, weights = _terms(**inputs)
        columns.append(buckets[weights > 0].numpy())
        values.append(weights[weights > 0].numpy())
    ends = np.r_[0, 2 * examples.features.lengths[examples.rows].cumsum()]
    shape = (len(examples), _BUCKETS)
    matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), ends), shape, float)
    matrix.sum_duplicates()
    return matrix


def _weight(
    logits: np.ndarray, margins: np.ndarray, targets: np.ndarray, label_set: LabelSet
) -> float:
    """How much `margins` count beside `logits` in the likeliest mix of the two."""
    parts = np.stack([logits, margins])

    def gradient(values: np.ndarray) -> np.ndarray:
        mixed = np.tensordot(values[:2], parts, 1) + values[2:]
        errors = probabilities(mixed, multi_label=label_set.multi_label) - targets
        # A unit prior keeps a few validation rows from moving far from the network alone.
        return np.r_[(parts * errors).sum((1, 2)), errors.sum(0)] + values - start

    start = np.r_[1.0, np.zeros(1 + logits.shape[1])]
    of_logits, of_margins = minimise(gradient, start)[:2]
    return float(max(of_margins, 0) / max(of_logits, 0.05))
