"""Texts as named per-token arrays, stored end to end with no padding."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Features:
    """Every text has at least one token.

    Attributes:
        lengths: Tokens in each text, [texts].
        tokens: The graph's inputs by name, each [total tokens].
    """

    lengths: Rows
    tokens: dict[str, np.ndarray]

    @classmethod
    def from_lists(cls, **columns: tuple[Sequence[Sequence[float]], DTypeLike]) -> Self:
        """Build from one list a text for each input: `from_lists(ids=(lists, np.int32))`."""
        first, _ = next(iter(columns.values()))
        tokens = {
            name: np.fromiter(chain.from_iterable(lists), dtype)
            for name, (lists, dtype) in columns.items()
        }
        return cls(np.fromiter(map(len, first), np.intp), tokens)

    @classmethod
    def concatenate(cls, parts: Iterable["Features"]) -> Self:
        parts = list(parts)
        tokens = {
            name: np.concatenate([part.tokens[name] for part in parts]) for name in parts[0].tokens
        }
        return cls(np.concatenate([part.lengths for part in parts]), tokens)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Rows:
        return self.lengths.cumsum() - self.lengths

    def stack(self, rows: Rows, length: int) -> dict[str, np.ndarray]:
        """Inputs of shape [rows, length]. Past the end of a shorter text they hold other tokens."""
        positions = self.starts[rows, None] + np.arange(length)
        return {name: values.take(positions, mode="clip") for name, values in self.tokens.items()}
