"""Words repeat, so work on each distinct one is done once."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_MOST_REMEMBERED = 200_000
_LONGEST_REMEMBERED = 40


class Memo(dict[str, T], Generic[T]):
    """A function's results for short strings, in bounded memory. A hit costs no Python call."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self.function = function

    def __missing__(self, key: str) -> T:
        value = self.function(key)
        if len(key) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[key] = value
        return value
