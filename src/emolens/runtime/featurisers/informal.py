"""The bundled models' featuriser: emotion-preserving normalising, then WordPiece."""

import re
import struct
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from tokenizers import Tokenizer

from emolens.runtime.features import Features
from emolens.runtime.featurisers.tokenizer import TokenizerFeaturiser
from emolens.text.memo import Memo
from emolens.text.normalise import PIECE, spell
from emolens.text.sentences import Span

_ID = struct.Struct("=i")
_CHUNK = re.compile(r"\S+")


class InformalFeaturiser(TokenizerFeaturiser):
    """No token crosses white space, so each distinct run of characters is tokenised only once."""

    name: ClassVar[str] = "informal"

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        self._first, self._last = map(_ID.pack, tokenizer.encode("").ids)
        self._chunks = Memo(self._encode_chunk)

    def encode(self, texts: Sequence[str]) -> Features:
        lookup, first, last = self._chunks.__getitem__, self._first, self._last
        packed = [b"".join((first, *map(lookup, text.split()), last)) for text in texts]
        lengths = np.fromiter(map(len, packed), np.intp, len(packed)) // _ID.size
        return Features(lengths, {"ids": np.frombuffer(b"".join(packed), np.int32)})

    def offsets(self, text: str) -> list[Span]:
        spans = [(0, 0)]
        for chunk in _CHUNK.finditer(text):
            for piece in PIECE.finditer(chunk[0]):
                span = (chunk.start() + piece.start(), chunk.start() + piece.end())
                spans += [span] * (len(self._encode_piece(piece)) // _ID.size)
        return [*spans, (0, 0)]

    def _encode_chunk(self, chunk: str) -> bytes:
        # Most runs are one plain word, or one before a stop, and need no pattern matching.
        if chunk.isascii():
            if chunk.isalpha() and (chunk.islower() or chunk.istitle()):
                if (known := self.tokenizer.token_to_id(chunk.lower())) is not None:
                    return _ID.pack(known)
            elif chunk[-1] in ".,!?" and chunk[:-1].isalpha():
                return self._chunks[chunk[:-1]] + self._chunks[chunk[-1]]
        return b"".join(map(self._encode_piece, PIECE.finditer(chunk)))

    def _encode_piece(self, piece: re.Match[str]) -> bytes:
        return b"".join(map(self._encode_word, spell(piece, self._is_word)))

    def _is_word(self, word: str) -> bool:
        return self.tokenizer.token_to_id(word) is not None

    def _encode_word(self, word: str) -> bytes:
        if (known := self.tokenizer.token_to_id(word)) is not None:
            return _ID.pack(known)
        return b"".join(map(_ID.pack, self.tokenizer.encode(word, add_special_tokens=False).ids))
