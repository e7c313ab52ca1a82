"""What one cell holds. Text files give strings; other sources also give numbers, dates and None."""

import json
import re

_NUMBER = re.compile(r"[^\w]*\d[\d\W]*(?:[eE][-+]?\d+)?")  # also 2024-03-01, 4,27 and $5
_CLOCK = re.compile(r"\d:\d\d")
# Scripts written without spaces count a word for every two characters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]\S*")


def is_empty(cell: object) -> bool:
    """Whether `cell` is None, NaN or only white space."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or (isinstance(cell, float) and cell != cell)


def cell_text(cell: object) -> str:
    """Return `cell` as a CSV would spell it: "" when missing, and JSON for a list or object."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if is_empty(cell) else str(cell)


def cell_utf8_text(cell: object) -> str:
    """Like `cell_text`, with lone surrogates, which JSON can hold and UTF-8 cannot, spelled out."""
    text = cell_text(cell)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def is_figure(text: str) -> bool:
    """Whether `text` is a number, a date or a time, rather than a name or a sentence."""
    if len(text) > 40:
        return False
    if _NUMBER.fullmatch(text):
        return True
    return bool(_CLOCK.search(text)) and 3 * sum(map(str.isdigit, text)) > len(text)


def count_words(text: str) -> int:
    """Count the words at the start of `text`: enough to tell a sentence from a name."""
    return len(_WORD.findall(text[:200]))
