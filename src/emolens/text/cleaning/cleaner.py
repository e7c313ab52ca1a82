"""Splits text into words that remember where they stood, and cleans each distinct run once."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from emolens.text.memo import Memo
from emolens.text.normalise import PIECE, spell

_CHUNK = re.compile(r"\S+")
_APOSTROPHES = "'’‘`´"
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(_APOSTROPHES, "'"))


class Word(NamedTuple):
    """`text` stands for the characters from `start` to `end`, however it was rewritten."""

    text: str
    start: int
    end: int
    tag: str = ""


class Cleaner:
    """Applies `clean` to each run between spaces, then `combine` to all the words of a text."""

    def __init__(
        self,
        clean: Callable[[str], Iterable[Word]],
        combine: Callable[[Iterable[Word]], list[Word]] = list,
    ) -> None:
        self._chunks = Memo(lambda chunk: tuple(clean(chunk)))
        self._combine = combine

    def words(self, text: str) -> list[Word]:
        """The same words as `located`, sooner, but with positions that mean nothing."""
        return self._combine(chain.from_iterable(map(self._chunks.__getitem__, text.split())))

    def located(self, text: str) -> list[Word]:
        return self._combine(
            word._replace(start=chunk.start() + word.start, end=chunk.start() + word.end)
            for chunk in _CHUNK.finditer(text)
            for word in self._chunks[chunk[0]]
        )


def pieces(chunk: str) -> Iterator[Word]:
    """The parts of `chunk` but links and mentions, tagged "word", "face" or "symbol".

    A word keeps its apostrophes, an emoticon becomes its emoji, and a repeated symbol comes once.
    """
    if chunk.isascii() and chunk.isalpha() and chunk[1:].islower():  # most chunks, but not "xD"
        yield Word(chunk, 0, len(chunk), "word")
        return
    start = end = 0  # of the word in hand
    for piece in PIECE.finditer(chunk):
        kind = piece.lastgroup
        if kind == "word" or (start < end and _continues_word(piece)):
            end = piece.end()
            continue
        yield from _word(chunk, start, end)
        start = end = piece.end()
        if kind == "face":
            yield Word(spell(piece, bool)[0], *piece.span(), "face")
        elif kind in ("symbol", "entity"):
            yield Word(html.unescape(piece[0])[0], *piece.span(), "symbol")
    yield from _word(chunk, start, end)


def _word(chunk: str, start: int, end: int) -> Iterator[Word]:
    if start < end:
        text = html.unescape(chunk[start:end]).translate(_PLAIN_APOSTROPHES)
        yield Word(unicodedata.normalize("NFKC", text), start, end, "word")


def _continues_word(piece: re.Match[str]) -> bool:
    if html.unescape(piece[0]) in _APOSTROPHES:
        return piece.string[piece.end() : piece.end() + 1].isalpha()
    return unicodedata.category(piece[0][0]) in ("Mn", "Mc")  # such as Indic vowel signs
