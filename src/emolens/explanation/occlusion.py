"""Weighs each word by scoring the text without it, which works for any model."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from emolens.explanation.words import without
from emolens.text.sentences import Span

ScoreTexts = Callable[[Iterable[str]], np.ndarray]


def word_weights(
    text: str, words: list[Span], passages: list[Span], score: ScoreTexts
) -> np.ndarray:
    """How far each score of a word's passage falls without the word, [words, labels]."""
    passage_starts = [start for start, _ in passages]
    homes = [bisect_right(passage_starts, start) - 1 for start, _ in words]

    def variants() -> Iterator[str]:
        yield from (text[first:last] for first, last in passages)
        for (start, end), home in zip(words, homes, strict=True):
            first, last = passages[home]
            yield without(text[first:last], start - first, end - first)

    scores = score(variants())
    return scores[homes] - scores[len(passages) :]
