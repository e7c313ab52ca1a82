"""Emotion-Aware RoBERTa's featuriser: slang-aware cleaning, the TF-IDF gate, then subwords."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from tokenizers import Tokenizer

from emolens.runtime.features import Features
from emolens.runtime.featurisers.tfidf import inverse_document_frequency
from emolens.runtime.featurisers.tokenizer import TOKENIZER_FILE, TokenizerFeaturiser
from emolens.text.cleaning.cleaner import Cleaner, Word
from emolens.text.cleaning.english import negates
from emolens.text.cleaning.plain import standard_words
from emolens.text.memo import Memo
from emolens.text.sentences import Span

_GATE_FILE = "gate.json"
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Gate:
    """Scores a word as its count in the text times its idf.

    Attributes:
        frequencies: In how many of the training `documents` each lower-case word stands.
    """

    threshold: float
    documents: int
    frequencies: dict[str, int]

    def passing(self, words: list[Word]) -> list[tuple[Word, float]]:
        """The words that reach the threshold or negate, topped up to four, with their factors."""
        terms = [word.text.lower() for word in words]
        margins = {
            term: count * inverse_document_frequency(self.frequencies.get(term, 0), self.documents)
            - self.threshold
            for term, count in Counter(terms).items()
        }
        weak = [i for i, term in enumerate(terms) if margins[term] < 0 and not negates(term)]
        weak.sort(key=lambda i: -margins[terms[i]])
        dropped = set(weak[max(0, _FEWEST_WORDS - len(words) + len(weak)) :])
        return [
            (word, 1 + math.tanh(margins[term] / 2) / 2)  # 0.5 + σ(margin), without overflow
            for i, (word, term) in enumerate(zip(words, terms, strict=True))
            if i not in dropped
        ]


class GatedFeaturiser(TokenizerFeaturiser):
    """With a gate, it also gives `gate`: the factor for each subword's input embedding."""

    name: ClassVar[str] = "gated"

    def __init__(self, tokenizer: Tokenizer, gate: Gate | None = None) -> None:
        super().__init__(tokenizer)
        self.gate = gate
        self._cleaner = Cleaner(standard_words)
        # Byte-level tokenisers tell the start of a word by the space before it.
        self._subwords = Memo(lambda w: tokenizer.encode(f" {w}", add_special_tokens=False).ids)
        example = tokenizer.encode("a")
        opening = len(list(takewhile(bool, example.special_tokens_mask)))
        special = tokenizer.encode("").ids
        self._first, self._last = special[:opening], special[opening:]

    def fit_gate(self, texts: Sequence[str], threshold: float) -> None:
        terms = (dict.fromkeys(w.text.lower() for w in self._cleaner.words(t)) for t in texts)
        self.gate = Gate(threshold, len(texts), dict(Counter(chain.from_iterable(terms))))

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        gate = Gate(**json.loads((folder / _GATE_FILE).read_bytes())) if settings["gate"] else None
        return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)), gate)

    def save(self, folder: Path) -> dict[str, Any]:
        if self.gate:
            (folder / _GATE_FILE).write_text(json.dumps(asdict(self.gate)))
        return super().save(folder) | {"gate": self.gate is not None}

    def encode(self, texts: Sequence[str]) -> Features:
        ids, factors = [], []
        for text in texts:
            own_ids, own_factors = list(self._first), [1.0] * len(self._first)
            for word, factor in self._passing(self._cleaner.words(text)):
                subwords = self._subwords[word.text]
                own_ids += subwords
                own_factors += [factor] * len(subwords)
            ids.append(own_ids + self._last or [0])
            factors.append(own_factors + [1.0] * len(self._last) or [1.0])
        gate = {"gate": (factors, np.float32)} if self.gate else {}
        return Features.from_lists(ids=(ids, np.int32), **gate)

    def offsets(self, text: str) -> list[Span]:
        spans = [(0, 0)] * len(self._first)
        for word, _ in self._passing(self._cleaner.located(text)):
            spans += [(word.start, word.end)] * len(self._subwords[word.text])
        return spans + [(0, 0)] * len(self._last) or [(0, 0)]

    def _passing(self, words: list[Word]) -> list[tuple[Word, float]]:
        return self.gate.passing(words) if self.gate else [(word, 1.0) for word in words]
