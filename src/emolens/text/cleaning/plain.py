"""Cleaning that needs only the tables in `english`."""

import unicodedata
from collections.abc import Iterator

from emolens.text.cleaning.cleaner import Word, pieces
from emolens.text.cleaning.english import SLANG, STOP_WORDS, expanded

_EXCLAMATIONS = ("!", "?")


def all_words(chunk: str) -> Iterator[Word]:
    """Lower-case words with contractions written out, emoji, "!" and "?"."""
    for piece in pieces(chunk):
        if piece.tag == "word":
            for word in expanded(piece.text.lower()):
                yield Word(word, piece.start, piece.end, "word")
        elif piece.text in _EXCLAMATIONS or unicodedata.category(piece.text) == "So":
            yield piece


def content_words(chunk: str) -> Iterator[Word]:
    """DRMWE-OASER's cleaning: no stop words and no stray characters. Negators stay."""
    return (w for w in all_words(chunk) if w.tag == "word" and w.text not in STOP_WORDS)


def standard_words(chunk: str) -> Iterator[Word]:
    """Emotion-Aware RoBERTa's cleaning: slang written out, and no symbols but "!" and "?"."""
    for piece in pieces(chunk):
        if piece.tag == "word":
            words = SLANG.get(piece.text.lower(), [piece.text])
            yield from (piece._replace(text=word) for word in words)
        elif piece.text in _EXCLAMATIONS:
            yield piece
