"""Cuts a text into the parts that are explained one at a time."""

from collections.abc import Sequence

from emolens.runtime.featurisers import Featuriser
from emolens.text.sentences import Span
from emolens.text.windows import window_spans


def passage_spans(text: str, featuriser: Featuriser, limit: int) -> list[Span]:
    """The whole text if it has at most `limit` tokens, else sentence-aligned parts that do."""

    def count_tokens(parts: Sequence[str]) -> list[int]:
        return featuriser.encode(parts).lengths.tolist()

    if count_tokens([text])[0] <= limit:
        return [(0, len(text))]
    return window_spans(text, limit, count_tokens)
