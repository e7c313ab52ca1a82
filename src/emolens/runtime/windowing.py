"""Reads long texts window by window, and pools the windows' outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emolens.errors import ModelError
from emolens.runtime.features import Features, Rows
from emolens.runtime.featurisers import Featuriser
from emolens.runtime.manifest import LabelSet
from emolens.text.windows import window_spans

# The strongest of many windows is strong by chance, so it must clear a bar that rises with
# their number: so many logits for each factor of e, but never so high that nothing clears it.
_CHANCE_ALLOWANCE, _MOST_ALLOWANCE = 0.5, 2.0


@dataclass(frozen=True)
class Windows:
    """The windows of some texts.

    Attributes:
        features: Holds every window.
        rows: The windows' places in `features`, text by text.
        counts: How many windows each text has.
    """

    features: Features
    rows: Rows
    counts: Rows

    @property
    def starts(self) -> Rows:
        return self.counts.cumsum() - self.counts

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each text's mean of `values` [windows, n], weighted by the windows' lengths."""
        if len(self.rows) == len(self.counts):
            return values
        weights = self.features.lengths[self.rows, None].astype(values.dtype)
        pooled = np.add.reduceat(values * weights, self.starts) / np.add.reduceat(
            weights, self.starts
        )
        return np.where(self.counts[:, None] == 1, values[self.starts], pooled)

    def logits(self, outputs: np.ndarray, label_set: LabelSet) -> np.ndarray:
        """Each text's logits [texts, labels], from the graph's `outputs` for its windows."""
        if mixing := label_set.mixing:
            inputs = np.hstack([self.logits(outputs, each) for each in mixing.inputs])
            return _columns(inputs @ np.array(mixing.weights), label_set)
        return self.pool(_columns(outputs, label_set), label_set)

    def pool(self, logits: np.ndarray, label_set: LabelSet) -> np.ndarray:
        """Each text's logits: an emotion anywhere counts, and neutral needs every window.

        A single-label model with no neutral label gives plain windows arbitrary labels, so its
        windows are averaged.
        """
        neutral = label_set.neutral_index
        if len(self.rows) == len(self.counts) or (neutral is None and not label_set.multi_label):
            return self.mean(logits)
        if not label_set.multi_label and neutral is not None:
            logits = logits - logits[:, [neutral]]
        allowance = np.minimum(_CHANCE_ALLOWANCE * np.log(self.counts), _MOST_ALLOWANCE).astype(
            logits.dtype
        )
        pooled = np.maximum.reduceat(logits, self.starts) - allowance[:, None]
        if neutral is not None:
            least = np.minimum.reduceat(logits[:, neutral], self.starts)
            pooled[:, neutral] = least + allowance * label_set.multi_label
        return pooled


def _columns(outputs: np.ndarray, label_set: LabelSet) -> np.ndarray:
    if not 0 <= min(label_set.columns) <= max(label_set.columns) < outputs.shape[1]:
        raise ModelError(
            f"The manifest names outputs that the graph, with its {outputs.shape[1]}, does not "
            "have. Copy or export the model again."
        )
    return outputs[:, label_set.columns]


def split_windows(
    texts: Sequence[str], featuriser: Featuriser, limit: int, packing: int | None = None
) -> Windows:
    """Featurise `texts`, cutting those of more than `limit` tokens."""
    features = featuriser.encode(texts)
    counts = np.ones(len(texts), np.intp)
    long = np.flatnonzero(features.lengths > limit).tolist()
    if not long:
        return Windows(features, np.arange(len(texts)), counts)

    def count_tokens(parts: Sequence[str]) -> list[int]:
        return featuriser.encode(parts).lengths.tolist()

    pieces: list[str] = []
    for index in long:
        spans = window_spans(texts[index], limit, count_tokens, packing)
        pieces += (texts[index][start:end] for start, end in spans)
        counts[index] = len(spans)
    rows = np.repeat(np.arange(len(texts)), counts)
    rows[np.isin(rows, long)] = len(texts) + np.arange(len(pieces))
    return Windows(Features.concatenate([features, featuriser.encode(pieces)]), rows, counts)
