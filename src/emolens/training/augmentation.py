"""New unlabelled texts made from old ones, for a teacher to score.

A small student learns more from a teacher's view of many texts than from many passes over few.
The changes need not keep the meaning, because the teacher labels the result.
"""

import random
import re
from collections.abc import Mapping, Sequence

_WORD = re.compile(r"[^\W\d_]{3,}")
_NOT_WORDS = re.compile(r"[^\w\s]")


def variations(
    texts: Sequence[str],
    count: int,
    *,
    weights: Sequence[float] | None = None,
    similar: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
) -> list[str]:
    """`count` altered texts, drawn from `texts` by `weights`.

    `similar` lists stand-ins for lower-case words.
    """
    chance = random.Random(seed)
    sources = chance.choices(texts, weights, k=count)
    stand_ins = similar or {}

    def swap(word: re.Match[str]) -> str:
        options = stand_ins.get(word[0].lower()) if chance.random() < 0.25 else None
        return chance.choice(options) if options else word[0]

    def vary(text: str) -> str:
        words, other = text.split(), chance.choice(sources).split()
        kind = chance.random()
        if kind < 0.2:  # a stretch of it
            size = chance.randint(1, max(1, len(words) - 1))
            start = chance.randint(0, max(0, len(words) - size))
            words = words[start : start + size]
        elif kind < 0.4:  # its start, and the end of another
            words = (
                words[: chance.randint(1, len(words) or 1)] + other[chance.randint(0, len(other)) :]
            )
        elif kind < 0.5:
            words = words[:20] + other[-20:]
        elif kind < 0.65:
            words = [word for word in words if chance.random() > 0.15]
        varied = " ".join(words)
        if kind >= 0.65 or chance.random() < 0.3:
            varied = _WORD.sub(swap, varied)
        if chance.random() < 0.15:
            varied = _NOT_WORDS.sub("", varied.lower())
        return varied.strip() or text

    return [vary(text) for text in sources]
