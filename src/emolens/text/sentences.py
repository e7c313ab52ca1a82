"""Sentence boundaries, as offsets into the text."""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(
    r"""
      [.!?…।؟]  # first, so that other characters are passed over quickly
      (?<!\bMr.)(?<!\bMs.)(?<!\bDr.)(?<!\bSt.)(?<!\bMrs.)(?<!\bvs.)(?<!\be\.g.)(?<!\bi\.e.)
      ["'”’)\]]{0,3}(?=\s)
    | [。！？]+[”’」』）]?
    | \n(?![ \t]{0,8}[a-z])  # unless a sentence was only wrapped
    """,
    re.VERBOSE,
)


def sentence_spans(text: str) -> list[Span]:
    """Start and end of each sentence. Together they hold everything but white space."""
    ends = [match.end() for match in _BOUNDARY.finditer(text)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
    return spans
