"""The words that an explanation weighs, and a text without one of them."""

import re
import unicodedata

from emolens.text.normalise import PIECE
from emolens.text.sentences import Span

# Chinese and Japanese put no spaces between words, so each character stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PART = re.compile(f"[{_UNSPACED}]|[^{_UNSPACED}]+")
_EXCLAMATIONS = "!?！？"
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
# Matches where two pieces meet inside one word: can't, ?!, a joined emoji, a flag.
_JOINT = re.compile(
    rf"""
      (?<=\w)['’]\w | (?<=\w['’])\w
    | (?<=[{_EXCLAMATIONS}])[{_EXCLAMATIONS}]
    | (?<=\u200d).
    | (?<=[\U0001f1e6-\U0001f1ff])[\U0001f1e6-\U0001f1ff]
    """,
    re.VERBOSE,
)


def word_spans(text: str) -> list[Span]:
    """Start and end of each word, link, emoticon, emoji and run of ! or ?, in order."""
    spans: list[Span] = []
    for piece in PIECE.finditer(text):
        start, end = piece.span()
        if spans and spans[-1][1] == start and _continues_word(text, start):
            spans[-1] = (spans[-1][0], end)
        elif piece.lastgroup == "word":
            spans += (part.span() for part in _PART.finditer(text, start, end))
        elif piece.lastgroup in ("link", "name", "face") or _is_expressive(text[start]):
            spans.append((start, end))
    return spans


def without(text: str, start: int, end: int) -> str:
    """`text` with a span taken out, spaced as if it had never been there."""
    left, right = text[:start], text[end:]
    if not left.strip() or not right.strip():
        return (left + right).strip()
    if left[-1] == " " and (right[0].isspace() or right[0] in ".,;:!?"):
        return left[:-1] + right
    # The span may have been all that parted two words, as in "good😡bad".
    apart = left[-1].isalnum() and right[0].isalnum() and not text[start].isalnum()
    return f"{left} {right}" if apart else left + right


def _continues_word(text: str, position: int) -> bool:
    character, previous = text[position], text[position - 1]
    if unicodedata.category(character) in ("Mn", "Mc", "Me") or character in "\u200c\u200d":
        return True
    # Indic vowel signs are marks, and the word goes on after them. An emoji's selector ends it.
    after_mark = unicodedata.category(previous) in ("Mn", "Mc") and previous != "\ufe0f"
    if (after_mark or previous == "\u200c") and character.isalpha():
        return True
    return bool(_SKIN_TONE.match(character) or _JOINT.match(text, position))


def _is_expressive(symbol: str) -> bool:
    # Emoji newer than this Python's tables are "unassigned".
    return symbol in _EXCLAMATIONS or unicodedata.category(symbol) in ("So", "Cn")
