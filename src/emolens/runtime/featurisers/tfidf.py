"""A bag of words and word pairs, weighted by TF-IDF, for the baselines."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from emolens.runtime.features import Features
from emolens.text.sentences import Span

_FILE = "idf.json"
_MOST_TERMS = 200_000
# Chinese and Japanese go by the character; Indic and Thai vowel signs belong to their word.
_TOKEN = re.compile(r"(?:[^\W\u3040-\u9fff]|[\u0900-\u0e7f])+|[^\s.,;'\"’]")


def inverse_document_frequency(documents_with_term: int, documents: int) -> float:
    return math.log((1 + documents) / (1 + documents_with_term)) + 1


class TfidfFeaturiser:
    """One "token" for each distinct known term. Id 0, of weight 0, stands for a text with none."""

    name: ClassVar[str] = "tfidf"

    def __init__(self, idf: dict[str, float]) -> None:
        self.idf = idf
        self.ids = {term: index for index, term in enumerate(idf, 1)}

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        """Keep the commonest terms; a pair of words must stand in two texts or more."""
        counts = Counter(term for text in texts for term in dict.fromkeys(_terms(text)))
        return cls(
            {
                term: round(inverse_document_frequency(count, len(texts)), 4)
                for term, count in counts.most_common(_MOST_TERMS)
                if count > 1 or " " not in term
            }
        )

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_text(json.dumps(self.idf))
        return {}

    def encode(self, texts: Sequence[str]) -> Features:
        ids, weights = [], []
        for text in texts:
            counts = self._known_terms(text)
            raw = [(1 + math.log(count)) * self.idf[term] for term, count in counts.items()]
            norm = math.hypot(*raw)
            ids.append([self.ids[term] for term in counts] or [0])
            weights.append([weight / norm for weight in raw] or [0.0])
        return Features.from_lists(ids=(ids, np.int32), weights=(weights, np.float32))

    def offsets(self, text: str) -> list[Span]:
        return [(0, 0)] * max(1, len(self._known_terms(text)))  # a bag has no positions

    def _known_terms(self, text: str) -> Counter[str]:
        return Counter(filter(self.ids.__contains__, _terms(text)))


def _terms(text: str) -> list[str]:
    words = _TOKEN.findall(text.lower())
    return [*words, *map(" ".join, pairwise(words))]
