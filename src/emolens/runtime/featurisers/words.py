"""Whole words from a fitted vocabulary, with TF-IDF weights and part-of-speech tags if asked."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np

from emolens.runtime.features import Features
from emolens.runtime.featurisers.tfidf import inverse_document_frequency
from emolens.text.cleaning.cleaner import Cleaner, Word
from emolens.text.cleaning.lemmas import TAGS, LemmaCleaner
from emolens.text.cleaning.plain import all_words, content_words
from emolens.text.sentences import Span

Cleaning = Literal["all", "content", "lemmas"]

_FILE = "words.json"
_MOST_WORDS = 100_000
_FEWEST_USES = 2  # rarer words teach the network what to make of unknown ones
_TAG_IDS = {tag: index for index, tag in enumerate(TAGS, 1)}
_NOTHING = [Word("", 0, 0)]


class WordFeaturiser:
    """Id 0 stands for an unknown word, and for a text that cleaning erases.

    Attributes:
        ids: Each known word's id, from 1.
        importance: By id; if given, `weights` is count × importance, scaled to mean 1 a text.
        tagged: Whether to give `tags`, with 0 for none.
    """

    name: ClassVar[str] = "words"

    def __init__(self, cleaning: Cleaning, *, tagged: bool = False) -> None:
        self.cleaning, self.tagged = cleaning, tagged
        self.ids: dict[str, int] = {}
        self.importance: np.ndarray | None = None
        plain = {"all": all_words, "content": content_words}
        self._cleaner = LemmaCleaner() if cleaning == "lemmas" else Cleaner(plain[cleaning])

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        cleaning: Cleaning = "all",
        *,
        weighted: bool = False,
        tagged: bool = False,
        extra_words: Iterable[str] = (),
    ) -> Self:
        """Know the words that `texts` repeat, and `extra_words`. The importance is the idf."""
        featuriser = cls(cleaning, tagged=tagged)
        documents = featuriser.documents(texts)
        uses = Counter(chain.from_iterable(documents)).most_common(_MOST_WORDS)
        known = dict.fromkeys(chain((w for w, count in uses if count >= _FEWEST_USES), extra_words))
        featuriser.ids = {word: index for index, word in enumerate(known, 1)}
        if weighted:
            counts = Counter(chain.from_iterable(map(set, documents)))
            featuriser.importance = np.array(
                [inverse_document_frequency(counts[word], len(texts)) for word in ["", *known]]
            )
        return featuriser

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        featuriser = cls(**settings)
        saved = json.loads((folder / _FILE).read_bytes())
        featuriser.ids = {word: index for index, word in enumerate(saved["words"], 1)}
        featuriser.importance = saved["importance"] and np.array(saved["importance"])
        return featuriser

    def save(self, folder: Path) -> dict[str, Any]:
        importance = None if self.importance is None else self.importance.tolist()
        (folder / _FILE).write_text(json.dumps({"words": list(self.ids), "importance": importance}))
        return {"cleaning": self.cleaning, "tagged": self.tagged}

    @property
    def size(self) -> int:
        """The rows that an embedding table needs."""
        return len(self.ids) + 1

    def documents(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's words after cleaning."""
        return [[word.text for word in self._cleaner.words(text)] for text in texts]

    def encode(self, texts: Sequence[str]) -> Features:
        documents = [self._cleaner.words(text) or _NOTHING for text in texts]
        lengths = np.fromiter(map(len, documents), np.intp, len(documents))
        words = list(chain.from_iterable(documents))
        spellings = list(map(attrgetter("text"), words))
        tokens = {"ids": _looked_up(self.ids, spellings)}
        if self.importance is not None:
            owners = np.repeat(np.arange(len(texts)), lengths)
            weights = _counts(spellings, owners) * self.importance[tokens["ids"]]
            means = np.bincount(owners, weights) / lengths
            tokens["weights"] = (weights / means[owners]).astype(np.float32)
        if self.tagged:
            tokens["tags"] = _looked_up(_TAG_IDS, map(attrgetter("tag"), words))
        return Features(lengths, tokens)

    def offsets(self, text: str) -> list[Span]:
        return [(word.start, word.end) for word in self._cleaner.located(text) or _NOTHING]


def _looked_up(ids: dict[str, int], keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(ids.get, keys, repeat(0)), np.int32)


def _counts(spellings: list[str], owners: np.ndarray) -> np.ndarray:
    """How often each word stands in its own text."""
    distinct = dict(zip(spellings, range(len(spellings)), strict=True))
    pairs = owners * len(spellings) + _looked_up(distinct, spellings)
    _, places, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    return counts[places]
