"""Columns that are filled a batch at a time, and take less memory than lists of strings."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count
from typing import Any

import numpy as np

from emolens.tables.cells import cell_text


class Repeating(Sequence[str]):
    """Values that come up again and again, each stored once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")
        self._values: list[str] = []

    def extend(self, cells: list[Any]) -> None:
        self._codes.fromlist(list(map(self._numbers.__getitem__, _strings(cells))))

    @property
    def values(self) -> list[str]:
        if len(self._values) < len(self._numbers):
            self._values = list(self._numbers)
        return self._values

    @property
    def codes(self) -> np.ndarray:
        """Each row's index into `values`."""
        return np.array(self._codes)

    def __len__(self) -> int:
        return len(self._codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.values.__getitem__, self._codes)

    def __getitem__(self, row: Any) -> Any:
        return self.values[self._codes[row]]


class Texts(Sequence[str]):
    """Texts end to end in UTF-8. As a string, one with an emoji takes four bytes a character."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._ends = array("q", [0])

    def extend(self, cells: list[Any]) -> None:
        encoded = [text.encode("utf-8", "surrogatepass") for text in _strings(cells)]
        self._ends.fromlist(list(accumulate(map(len, encoded), initial=self._ends.pop())))
        self._bytes += b"".join(encoded)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, row: Any) -> Any:
        return self._bytes[self._ends[row] : self._ends[row + 1]].decode("utf-8", "surrogatepass")


class Packed:
    """Cells that are wanted only once the table is read, with each batch's strings joined.

    Keeping some of a batch's strings would scatter the next batch over the gaps between them,
    which slows both the reader and every later pass over them.
    """

    def __init__(self) -> None:
        self._batches: list[str | list[Any]] = []

    def extend(self, cells: list[Any]) -> None:
        try:
            joined = "\0".join(cells)
        except TypeError:
            self._batches.append(cells)
        else:
            self._batches.append(joined if joined.count("\0") == len(cells) - 1 else cells)

    def unpack(self) -> tuple[Any, ...]:
        parts = (each.split("\0") if isinstance(each, str) else each for each in self._batches)
        return tuple(chain.from_iterable(parts))


def _strings(cells: list[Any]) -> list[str]:
    return cells if set(map(type, cells)) == {str} else list(map(cell_text, cells))
