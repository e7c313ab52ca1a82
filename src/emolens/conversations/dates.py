"""Spelled-out dates, and whether their day or their month comes first."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from emolens.errors import InputError

DAY = 86_400
EPOCH = datetime(1970, 1, 1)

_LONGEST = 80
_NO_YEAR = datetime(4, 1, 1)
_YEAR = re.compile(r"\d\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]| |\. )(\d\d?)\2(?:\d{4}|\d\d)(?![\d:])")
# dateutil reads GMT+1 as POSIX does, an hour behind. People and browsers mean an hour ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\s*\([^()]*\)$")
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2},
    **{"EEST": 3, "MSK": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
}


def read_dates(
    spellings: Sequence[str], day_first: bool | None, example: Callable[[int], str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each date's seconds since 1970 on its own clock, and its zone's offset; NaN for none.

    `example` gives the cell behind a spelling, for messages.
    """
    from dateutil.parser import parse

    spellings = [text if len(text) <= _LONGEST else "" for text in spellings]
    pairs = {
        index: (int(match[1]), int(match[3]))
        for index, text in enumerate(spellings)
        if (match := _DAY_AND_MONTH.search(text))
    }
    day_first = _settle_order(pairs, day_first, example)
    seconds, zones = np.full((2, len(spellings)), np.nan)
    for index, text in enumerate(spellings):
        if not _YEAR.search(text) or (text.isdigit() and len(text) not in (8, 12, 14)):
            continue
        try:
            moment = parse(
                _ZONE_BEFORE_OFFSET.sub("", text),
                default=_NO_YEAR,
                dayfirst=day_first and index in pairs,
                tzinfos=_zone_seconds,
            )
            offset = moment.utcoffset()
        except (ValueError, ArithmeticError):
            continue
        seconds[index] = (moment.replace(tzinfo=None) - EPOCH).total_seconds()
        zones[index] = np.nan if offset is None else offset.total_seconds()
    return seconds, zones


def _zone_seconds(name: str | None, offset: int | None) -> int | None:
    if offset is None and name in _ZONE_HOURS:
        return 3600 * _ZONE_HOURS[name]
    return offset


def _settle_order(
    pairs: dict[int, tuple[int, int]], day_first: bool | None, example: Callable[[int], str]
) -> bool:
    day_led = next((i for i, (a, b) in pairs.items() if b <= 12 < a <= 31), None)
    month_led = next((i for i, (a, b) in pairs.items() if a <= 12 < b <= 31), None)
    if day_led is not None and month_led is not None:
        raise InputError(
            f"Expected dates in one order, but {example(day_led)!r} has the day first and "
            f"{example(month_led)!r} the month. Write them as year-month-day."
        )
    proof = month_led if day_led is None else day_led
    if proof is not None:
        if day_first == (day_led is None):
            raise InputError(
                f"Expected {'day' if day_first else 'month'}-first dates, as asked, but got "
                f"{example(proof)!r}. Leave the option out."
            )
        return day_led is not None
    unclear = next((i for i, (a, b) in pairs.items() if a != b and max(a, b) <= 12), None)
    if day_first is None and unclear is not None:
        raise InputError(
            f"Is {example(unclear)!r} day-first or month-first? No date in the time column "
            "settles it. Add --day-first or --month-first (day_first=True or False in Python)."
        )
    return bool(day_first)
