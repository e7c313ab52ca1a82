"""Heatmaps from graphs that export their attention, as the `esa` architecture does."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from emolens.explanation.results import Heatmap, Token
from emolens.runtime.model import Model
from emolens.text.sentences import Span
from emolens.text.windows import window_spans

_OUTPUT = "attention"  # [batch, length, length]


def heatmaps(model: Model, text: str, words: list[Span]) -> list[Heatmap]:
    """One for each window that the model reads; none if its graph exports no attention."""
    if _OUTPUT not in model.graph.outputs:
        return []

    def count_tokens(parts: Sequence[str]) -> list[int]:
        return model.featuriser.encode(parts).lengths.tolist()

    limit = model.manifest.window
    fits = count_tokens([text])[0] <= limit
    windows = [(0, len(text))] if fits else window_spans(text, limit, count_tokens)
    return [_heatmap(model, text, window, words) for window in windows]


def _heatmap(model: Model, text: str, window: Span, words: list[Span]) -> Heatmap:
    first, last = window
    features = model.featuriser.encode([text[first:last]])
    inputs = {name: values[None] for name, values in features.tokens.items()}
    attention = model.graph.run(inputs, [_OUTPUT])[0][0]
    owners = [
        _owner((first + start, first + end), words)
        for start, end in model.featuriser.offsets(text[first:last])
    ]
    starts = [index for index, span in enumerate(owners) if index == 0 or span != owners[index - 1]]
    received = np.add.reduceat(attention, starts, axis=1)
    # Rows are averaged over a word's subwords, so that each still sums to one.
    weights = np.add.reduceat(received, starts) / np.diff([*starts, len(owners)])[:, None]
    tokens = [
        Token(text[slice(*owners[index])], *owners[index], saliency)
        for index, saliency in zip(starts, received.mean(axis=0).tolist(), strict=True)
    ]
    return Heatmap(tokens, weights.tolist())


def _owner(token: Span, words: list[Span]) -> Span:
    """The word that `token` is part of, or else the token itself."""
    start, end = token
    index = bisect_left(words, (end,)) - 1  # by its end, since a token may begin with a space
    return words[index] if start < end and index >= 0 and words[index][1] > start else token
