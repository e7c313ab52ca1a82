"""A column of times, in whatever spelling, as numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, repeat
from operator import attrgetter, itemgetter, sub
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from emolens.conversations.assumptions import nonzero
from emolens.conversations.dates import DAY, EPOCH, read_dates
from emolens.errors import InputError
from emolens.tables.cells import cell_text

Floats = NDArray[np.float64]
Kind = Literal["date", "clock", "number"]

_CHUNK = 65_536
_LONGEST = 80
_CLOCK = re.compile(r"(\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?)")
_BARE_CLOCK = re.compile(r"\[?(\d+):(\d\d)(?::(\d\d))?([.,]\d+)?\s*(?:([ap])\.?m\.?)?\]?", re.I)
_HALF_DAY = re.compile(r"\s*[ap]\.?m\b", re.I)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?")
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days
_SPREADSHEET_DAYS = (32_874, 73_051)  # 1990 to 2100
_FIRST_EPOCH_SECOND = 1e8  # 1973: smaller numbers count turns
# Exports write "no date" as the year 1, 1899 or 9999, or as second 0 of 1970.
_PLAUSIBLE_SECONDS = (-2_208_902_400, 7_258_118_400)


@dataclass(frozen=True)
class Times:
    """A column of times.

    Attributes:
        values: NaN where missing. Dates are seconds since 1970 on the clocks of `zone`, clock
            times are seconds since 0:00, and other numbers are themselves.
        kind: "date", "clock" (no date given) or "number" (such as turns).
        zone: Seconds ahead of UTC: the column's own if it has just one, else 0. None if no time
            names a zone.
        assumed: Counts of what was assumed, for `describe_assumptions`.
    """

    values: Floats
    kind: Kind
    zone: int | None
    assumed: dict[str, int]


def parse_times(cells: Sequence[Any], *, day_first: bool | None = None) -> Times:
    """Read dates, clock times, epoch seconds (or milli-, micro-, nanoseconds) or turn numbers.

    Args:
        cells: Strings, numbers, or date and time objects.
        day_first: Whether 01/02/2024 is in February. None settles it from the other dates.

    Raises:
        InputError: If the dates could be day-first or month-first, or most cells are no times.
    """
    texts = cells if set(map(type, cells)) <= {str} else list(map(_spell, cells))
    texts = list(map(str.strip, texts))
    given = np.fromiter(map(bool, texts), bool, len(texts))
    texts = list(filter(None, texts))
    kind, read, zones, assumed = _read(texts, day_first)
    unreadable = np.isnan(read)
    if 2 * unreadable.sum() > len(texts):
        raise InputError(
            "Expected dates (such as 2024-03-05 14:30), clock times, epoch seconds or turn numbers "
            f"in the time column, but got {texts[unreadable.argmax()][:_LONGEST]!r}. Choose "
            "another with --time-column (time_column= in Python)."
        )

    zone = None
    zoned = ~np.isnan(zones) & ~unreadable
    if zoned.any():
        mixed = np.ptp(zones[zoned]) > 0
        zone = 0 if mixed else int(zones[zoned][0])
        read = np.where(zoned, read - zones + zone, read)
        assumed |= nonzero(
            mixed_zones=mixed and zoned.sum(), missing_zones=(~zoned & ~unreadable).sum()
        )
    values = np.full(len(given), np.nan)
    values[given] = read
    assumed |= nonzero(missing_times=(~given).sum(), unreadable_times=unreadable.sum())
    return Times(values, kind, zone, assumed)


def _spell(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else cell_text(cell)


def _read(texts: list[str], day_first: bool | None) -> tuple[Kind, Floats, Floats, dict[str, int]]:
    """The kind of most cells, each one's value and zone (NaN for none), and what was assumed."""
    no_zones = np.full(len(texts), np.nan)
    if _all_dashed(texts):
        return "date", *_dates(texts, day_first), {}
    if _mostly(_BARE_CLOCK, texts):
        return "clock", np.fromiter(map(_clock_seconds, texts), float), no_zones, {}
    if not _mostly(_NUMBER, texts):
        return "date", *_dates(texts, day_first), {}

    numbers = _numbers(texts)
    known = numbers[~np.isnan(numbers)]
    if not len(known):  # too large for any float
        return "number", numbers, no_zones, {}
    middle = np.quantile(known, 0.5, method="lower")
    if _COMPACT_DATE.fullmatch(f"{middle:.0f}"):
        return "date", *_dates([text.removesuffix(".0") for text in texts], day_first), {}
    if middle >= _FIRST_EPOCH_SECOND:
        for _ in range(3):
            numbers = np.where(numbers >= 1000 * _FIRST_EPOCH_SECOND, numbers / 1000, numbers)
        numbers[numbers < _FIRST_EPOCH_SECOND] = np.nan
        zones = np.zeros(len(texts))
        # Some columns change from epoch seconds to dates part of the way down.
        others = [row for row in np.flatnonzero(np.isnan(numbers)) if len(texts[row]) > 7]
        numbers[others], zones[others] = _dates([texts[row] for row in others], day_first)
        return "date", _plausible(numbers), zones, {}
    if _SPREADSHEET_DAYS[0] <= known.min() and known.max() <= _SPREADSHEET_DAYS[1]:
        seconds = ((numbers - _SPREADSHEET_EPOCH) * DAY).round()
        return "date", seconds, no_zones, {"spreadsheet_times": len(known)}
    return "number", numbers, no_zones, {}


def _all_dashed(texts: list[str]) -> bool:
    """A quick way to tell a column of ISO dates."""
    return set(map(itemgetter(slice(4, 5)), texts)) == {"-"}


def _mostly(pattern: re.Pattern[str], texts: list[str]) -> bool:
    """Whether over half of `texts` match, looking at no more of them than that takes."""
    needed = len(texts) // 2 + 1
    matches = 0
    for start in range(0, len(texts), _CHUNK):
        chunk = texts[start : start + _CHUNK]
        matches += len(list(filter(None, map(pattern.fullmatch, chunk))))
        if matches >= needed or start + len(chunk) - matches > len(texts) - needed:
            break
    return matches >= needed


def _numbers(texts: list[str]) -> Floats:
    try:
        numbers = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        numbers = np.array(
            [float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.nan for text in texts]
        )
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _clock_seconds(text: str) -> float:
    if len(text) > _LONGEST or not (match := _BARE_CLOCK.fullmatch(text)):
        return np.nan
    hours, minutes, seconds, fraction, half = match.groups()
    if fraction and not seconds:  # a subtitle's 20:57.256
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    second = float((seconds or "0") + (fraction or "").replace(",", "."))
    return 3600 * hour + 60 * int(minutes) + second


def _dates(texts: list[str], day_first: bool | None) -> tuple[Floats, Floats]:
    try:
        parts = [_iso_dates(texts[at : at + _CHUNK]) for at in range(0, len(texts) or 1, _CHUNK)]
        seconds, zones = np.concatenate(parts, axis=1)
    except ValueError:
        seconds, zones = _spelled_dates(texts, day_first)
    return _plausible(seconds), zones


def _iso_dates(texts: list[str]) -> tuple[Floats, Floats]:
    moments = list(map(datetime.fromisoformat, texts))
    if not any(map(attrgetter("tzinfo"), moments)):
        spans = map(sub, moments, repeat(EPOCH))
        return np.fromiter(map(timedelta.total_seconds, spans), float), np.full(len(texts), np.nan)
    offsets: list[Any] = list(map(datetime.utcoffset, moments))
    if None in offsets:
        raise ValueError("some times have no zone")
    zones = np.fromiter(map(timedelta.total_seconds, offsets), float)
    return np.fromiter(map(datetime.timestamp, moments), float) + zones, zones


def _spelled_dates(texts: list[str], day_first: bool | None) -> tuple[Floats, Floats]:
    """Cut the clock time out of each cell, so that the slow parser sees each day only once."""
    days: dict[tuple[str, str], int] = defaultdict(count().__next__)
    clocks: dict[str, int] = defaultdict(count().__next__)
    day, clock = np.empty((2, len(texts)), np.intp)
    for at in range(0, len(texts), _CHUNK):
        cut = [_CLOCK.split(text, 1) for text in texts[at : at + _CHUNK]]
        cut = [parts if len(parts) == 3 else [parts[0], "", None] for parts in cut]
        day[at : at + _CHUNK] = list(map(days.__getitem__, map(itemgetter(0, 2), cut)))
        clock[at : at + _CHUNK] = list(map(clocks.__getitem__, map(itemgetter(1), cut)))

    # 01:00 stands in for the clock time, and comes back as 13:00 beside "PM".
    spellings = [before if after is None else f"{before}01:00:00{after}" for before, after in days]
    starts, zones = read_dates(spellings, day_first, example=lambda i: texts[(day == i).argmax()])
    starts -= [0 if after is None else 3600 for _, after in days]
    halved = np.array([bool(after and _HALF_DAY.match(after)) for _, after in days])[day]
    seconds = np.array([_clock_seconds(text) if text else 0 for text in clocks], float)[clock]
    seconds[seconds > DAY] = np.nan
    return starts[day] + np.where(halved, seconds % (DAY / 2), seconds), zones[day]


def _plausible(seconds: Floats) -> Floats:
    first, last = _PLAUSIBLE_SECONDS
    return np.where((seconds >= first) & (seconds <= last) & (seconds != 0), seconds, np.nan)
