"""Cuts a long text into sentence-aligned windows that each fit a model."""

from collections.abc import Callable, Iterator, Sequence

from emolens.text.sentences import Span, sentence_spans

CountTokens = Callable[[Sequence[str]], Sequence[int]]


def window_spans(
    text: str, limit: int, count_tokens: CountTokens, packing: int | None = None
) -> list[Span]:
    """Spans that cover `text` in order, each of at most `limit` tokens by `count_tokens`.

    Sentences share a span while they fit in `packing` tokens, by default the `limit`.
    """
    sentences = sentence_spans(text)
    overhead, *counts = count_tokens(["", *(text[start:end] for start, end in sentences)])
    packed: list[Span] = []
    used = 0
    for (start, end), count in zip(sentences, counts, strict=True):
        used += count - overhead
        if packed and used <= (packing or limit):
            packed[-1] = (packed[-1][0], end)
        else:
            packed.append((start, end))
            used = count
    return list(_fitting(text, packed, limit, count_tokens))


def _fitting(text: str, spans: list[Span], limit: int, count_tokens: CountTokens) -> Iterator[Span]:
    counts = count_tokens([text[start:end] for start, end in spans])
    for (start, end), count in zip(spans, counts, strict=True):
        if count <= limit or end - start == 1:
            yield start, end
        else:
            # A quarter of slack, so that most parts fit at the first try.
            parts = _cut(text, start, end, min(end - start, count * 5 // (limit * 4) + 1))
            yield from _fitting(text, parts, limit, count_tokens)


def _cut(text: str, start: int, end: int, parts: int) -> list[Span]:
    """Cut into `parts` (two or more) of about equal length, between words where there are any."""
    step = (end - start) / max(parts, 2)
    cuts = [start]
    for part in range(1, max(parts, 2)):
        ideal = start + int(part * step)
        space = text.rfind(" ", ideal - int(step / 2), ideal)
        cuts.append(space if space > cuts[-1] else ideal)
    return [
        (left, right) for left, right in zip(cuts, [*cuts[1:], end], strict=True) if left < right
    ]
