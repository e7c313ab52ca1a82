"""Weighs each word by scoring the text without it, which works for any model."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from emolens.explanation.words import without, word_spans
from emolens.text.sentences import Span
from emolens.text.windows import window_spans

# A word is weighed within a passage of at most this many words, so the cost grows with the
# text's length and not with its square.
PASSAGE_WORDS = 40

ScoreTexts = Callable[[Iterable[str]], np.ndarray]


def word_weights(text: str, words: list[Span], score: ScoreTexts) -> np.ndarray:
    """How far each score of a word's passage falls without the word, [words, labels]."""
    fits = len(words) <= PASSAGE_WORDS
    passages = [(0, len(text))] if fits else window_spans(text, PASSAGE_WORDS, _count_words)
    passage_starts = [start for start, _ in passages]
    homes = [bisect_right(passage_starts, start) - 1 for start, _ in words]

    def variants() -> Iterator[str]:
        yield from (text[first:last] for first, last in passages)
        for (start, end), home in zip(words, homes, strict=True):
            first, last = passages[home]
            yield without(text[first:last], start - first, end - first)

    scores = score(variants())
    return scores[homes] - scores[len(passages) :]


def _count_words(parts: Sequence[str]) -> list[int]:
    return [len(word_spans(part)) for part in parts]
