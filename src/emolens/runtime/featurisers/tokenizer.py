"""A Hugging Face tokeniser, applied to the text as it stands."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from emolens.runtime.features import Features
from emolens.text.sentences import Span

TOKENIZER_FILE = "tokenizer.json"
_PARALLEL_TEXTS = 20_000


class TokenizerFeaturiser:
    name: ClassVar[str] = "tokenizer"

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))

    def save(self, folder: Path) -> dict[str, Any]:
        self.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        return {}

    def encode(self, texts: Sequence[str]) -> Features:
        # The library's thread pool ignores `threads` and warns after a fork: it is kept for
        # whole training sets, which prediction never passes.
        if len(texts) <= _PARALLEL_TEXTS:
            return _features(map(self.tokenizer.encode, texts))
        return Features.concatenate(
            _features(self.tokenizer.encode_batch_fast(texts[start : start + _PARALLEL_TEXTS]))
            for start in range(0, len(texts), _PARALLEL_TEXTS)
        )

    def offsets(self, text: str) -> list[Span]:
        return self.tokenizer.encode(text).offsets or [(0, 0)]


def _features(encodings: Iterable[Encoding]) -> Features:
    return Features.from_lists(ids=([encoding.ids or [0] for encoding in encodings], np.int32))
