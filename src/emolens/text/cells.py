"""Turns whatever a text column holds into a string that is safe to tokenise."""

import re
import unicodedata
from collections.abc import Iterable

from emolens.errors import InputError

MAX_CHARACTERS = 1_000_000
_STRETCH = 1024

# Control characters other than white space, surrogates and non-characters: tokenisers refuse them.
_UNREADABLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef"
    + "".join(f"{chr(plane << 16 | 0xFFFE)}{chr(plane << 16 | 0xFFFF)}" for plane in range(17))
    + "]"
)
_INVISIBLE = re.compile("[\\s\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0f\ufeff]*")


def as_text(cell: object) -> str:
    """Return `cell` as text: "" if it is missing, and with unreadable characters as spaces.

    Offsets into the result are offsets into the original string.
    """
    if not isinstance(cell, str):
        if hasattr(cell, "as_py"):  # an Arrow scalar
            return as_text(cell.as_py())
        if isinstance(cell, Iterable):
            raise InputError(
                f"Expected a text, but got {type(cell).__name__}. Pass one string for each text."
            )
        return "" if _is_missing(cell) else as_text(str(cell))
    return cell if cell.isprintable() else _UNREADABLE.sub(" ", cell)


def is_blank(text: str) -> bool:
    """Whether `text` holds nothing that a reader would see."""
    return _INVISIBLE.fullmatch(text) is not None


def compatible(text: str) -> str:
    """`text` in Unicode's NFKC form, a stretch at a time: piled-up accents take quadratic time."""
    if len(text) <= _STRETCH:
        return unicodedata.normalize("NFKC", text)
    return "".join(compatible(text[i : i + _STRETCH]) for i in range(0, len(text), _STRETCH))


def _is_missing(cell: object) -> bool:
    # NaN and NaT differ from themselves, and pandas.NA answers neither True nor False.
    return cell is None or str(cell != cell) != "False"
