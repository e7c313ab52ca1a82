"""Names and ids as integers that do not depend on the order of the rows."""

import re
from collections.abc import Sequence
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emolens.conversations.compact import Repeating
from emolens.tables.cells import cell_text

Indices = NDArray[np.intp]

# pandas saves a column of whole numbers that has a gap as 12.0, 13.0.
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_REDDIT_KIND = re.compile("^t[13]_")


def as_keys(cells: Sequence[Any]) -> Sequence[str]:
    """Spell the cells so that 12, 12.0, "12.0" and " 12 " are one key, and missing is ""."""
    try:
        joined = "".join(cells)
    except TypeError:
        return list(map(_as_key, cells))
    if " " not in joined and ".0" not in joined and joined.isprintable():
        return cells
    if ".0" not in joined:
        return list(map(str.strip, cells))
    keys = {cell: _as_key(cell) for cell in set(cells)}
    return list(map(keys.__getitem__, cells))


def number_keys(keys: Sequence[str]) -> dict[str, int]:
    """Number the distinct keys from 0, shortest first so that "9" comes before "10"."""
    distinct = dict.fromkeys(keys)
    distinct.pop("", None)
    return dict(zip(sorted(sorted(distinct), key=len), count()))


def look_up(keys: Sequence[str], numbers: dict[str, int]) -> Indices:
    """Each key's number, or -1 if it has none."""
    return np.fromiter(map(numbers.get, keys, repeat(-1)), np.intp, len(keys))


def encode(cells: Sequence[Any]) -> tuple[Indices, list[str]]:
    """Each cell's number (-1 if it is blank), and the names that the numbers stand for."""
    if isinstance(cells, Repeating):
        codes, names = encode(cells.values)
        return codes[cells.codes], names
    keys = as_keys(cells)
    numbers = number_keys(keys)
    return look_up(keys, numbers), list(numbers)


def match_ids(ids: Sequence[str], parents: Sequence[str]) -> tuple[Indices, Indices]:
    """Number the ids as `number_keys` does, and give each parent the number of its id, or -1."""
    whole = [_whole_numbers(ids), _whole_numbers(parents)]
    if whole[0] is not None and whole[1] is not None and (whole[0] >= 0).any():
        distinct, numbered = np.unique(np.append(-1, whole[0]), return_inverse=True)
        found = np.searchsorted(distinct, whole[1]).clip(max=len(distinct) - 1)
        return numbered[1:] - 1, np.where(distinct[found] == whole[1], found - 1, -1)
    numbers = number_keys(ids)
    wanted = look_up(parents, numbers)
    if (wanted < 0).all():  # Reddit puts the kind of post before a parent's id, as in t1_
        wanted = look_up([_REDDIT_KIND.sub("", key) for key in parents], numbers)
    return look_up(ids, numbers), wanted


def _whole_numbers(keys: Sequence[str]) -> Indices | None:
    """The keys as integers, which are much quicker to match, if each is one or is empty."""
    if (digits := "".join(keys)) and not (digits.isascii() and digits.encode().isdigit()):
        return None
    # The zero makes a number of an empty key too. Numbers that are too large stop at the limit.
    numbers = np.fromstring(" 0".join(["", *keys]), np.intp, len(keys), sep=" ")
    if (numbers == np.iinfo(np.intp).max).any():
        return None
    return np.where(np.fromiter(map(bool, keys), bool, len(keys)), numbers, -1)


def _as_key(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    key = cell_text(cell).strip()
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(key)) else key
