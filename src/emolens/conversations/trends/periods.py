"""Cutting time into periods, and naming them."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

import numpy as np

from emolens.conversations.dates import DAY, EPOCH
from emolens.conversations.keys import Indices
from emolens.conversations.times import Times
from emolens.conversations.trends.findings import Moment
from emolens.errors import InputError

_SECONDS = {"minute": 60, "10 minutes": 600, "hour": 3600, "day": DAY, "week": 7 * DAY}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
PERIODS = (*_SECONDS, *_MONTHS)

MAX_PERIODS = 2000
_MONDAY = 4 * DAY
_FEWEST_POSTS = 10
_MOST_DAYS, _MOST_SHORTER = 400, 100


@dataclass(frozen=True)
class Periods:
    """The periods that have posts.

    Attributes:
        unit: One of `PERIODS`, or a number of turns.
        starts: In the units of `times.values`, as are `ends`.
        of_post: Each post's period, or -1.
    """

    times: Times
    unit: str
    starts: np.ndarray
    ends: np.ndarray
    of_post: Indices

    def span(self, first: int, last: int) -> tuple[Moment, Moment, str]:
        """Where a run of periods starts and ends, and the run in words."""
        start, end = self.starts[first], self.ends[last]
        names = [self._name(start), self._name(self.starts[last])]
        if first != last and self.unit == "week":
            names = [self._name(start, "day"), self._name(end - DAY, "day")]
        words = names[0] if first == last else " to ".join(names)
        return spell_time(start, self.times), spell_time(end, self.times), words

    def _name(self, start: float, unit: str | None = None) -> str:
        if self.times.kind != "date":
            return str(spell_time(start, self.times))
        moment = EPOCH + timedelta(seconds=float(start))
        day = f"{moment.day} {moment:%b %Y}"
        return {
            "day": day,
            "week": f"week of {day}",
            "month": f"{moment:%b %Y}",
            "quarter": f"Q{(moment.month + 2) // 3} {moment.year}",
            "year": str(moment.year),
        }.get(unit or self.unit, f"{day} {moment:%H:%M}")


def spell_time(value: float, times: Times) -> Moment:
    """One of `times.values` in ISO 8601, or as itself if it is a turn number."""
    if times.kind == "number":
        return int(value) if value == int(value) else float(value)
    if times.kind == "clock":
        return f"{value // 3600:02.0f}:{value // 60 % 60:02.0f}:{value // 1 % 60:02.0f}"
    zone = None if times.zone is None else timezone(timedelta(seconds=times.zone))
    return (datetime(1970, 1, 1, tzinfo=zone) + timedelta(seconds=math.floor(value))).isoformat()


def check_period(unit: str | None) -> None:
    if unit is not None and unit not in PERIODS:
        raise InputError(f"Expected a period out of {', '.join(PERIODS)}, but got {unit!r}.")


def cut_periods(times: Times, counted: np.ndarray, unit: str | None) -> Periods | None:
    """Put the `counted` posts into periods: by default the shortest that are readable and full."""
    timed = counted & ~np.isnan(times.values)
    values = times.values[timed]
    if not len(values):
        return None
    if times.kind == "number":
        if unit:
            raise InputError(
                f"Expected dates to cut by {unit}, but the time column holds plain numbers. "
                "Leave --period out, or choose another --time-column."
            )
        step = 10.0 ** math.ceil(math.log10(max(np.ptp(values) / _MOST_SHORTER, 1)))
        unit, starts = f"step of {step:g}", values // step * step
        distinct = np.unique(starts)
        ends = distinct + step
    else:
        minutes = np.unique(values // 60) * 60
        unit = unit or _choose_unit(minutes, len(values))
        distinct, ends = _bounds(minutes, unit)
        distinct, first = np.unique(distinct, return_index=True)
        ends = ends[first]
    if len(distinct) > MAX_PERIODS:
        raise InputError(
            f"Expected at most {MAX_PERIODS:,} periods, but cutting by {unit} gives "
            f"{len(distinct):,}. Choose a longer --period, or fewer rows."
        )
    of_post = np.full(len(timed), -1)
    of_post[timed] = np.searchsorted(distinct, values, side="right") - 1
    return Periods(times, unit, distinct, ends, of_post)


def _choose_unit(minutes: np.ndarray, posts: int) -> str:
    days = len(np.unique(minutes // DAY))
    is_brief = days <= 4 and bool((minutes % DAY).any())
    chosen = None
    for unit in PERIODS[0 if is_brief else PERIODS.index("day") :]:
        count = len(np.unique(_bounds(minutes, unit)[0]))
        if chosen and count < 3:
            return chosen
        if count <= (_MOST_SHORTER if _SECONDS.get(unit, DAY) < DAY else _MOST_DAYS):
            chosen = unit
            if posts >= _FEWEST_POSTS * count:
                break
    return chosen or "year"


def _bounds(seconds: np.ndarray, unit: str) -> tuple[np.ndarray, np.ndarray]:
    if unit in _SECONDS:
        starts = seconds - (seconds - _MONDAY) % _SECONDS[unit]
        return starts, starts + _SECONDS[unit]
    months = seconds.astype(np.int64).astype("M8[s]").astype("M8[M]").astype(np.int64)
    months -= months % _MONTHS[unit]
    starts, ends = (
        each.astype("M8[M]").astype("M8[s]").astype(float)
        for each in (months, months + _MONTHS[unit])
    )
    return starts, ends
