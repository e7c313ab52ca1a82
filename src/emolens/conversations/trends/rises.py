"""Finding the periods in which an emotion is commoner than chance allows.

Two searches share an allowance for false alerts. One looks at stretches of any length and asks
for overwhelming evidence. The other looks at each remaining period, and gets most of the allowance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emolens.conversations.keys import Indices
from emolens.conversations.trends.counting import chances, fisher_p

# False alerts expected in every 30 steady periods, over all emotions together.
PERIODS_PER_ALLOWANCE = 30
SINGLE_ALLOWANCE = 0.046
STRETCH_ALLOWANCE = 0.001

# With thousands of posts a day, a rise can be certain and still too small to matter.
_SMALLEST_RATIO = 1.2
_LONGEST_INNER_STRETCH = 60
_SETTLED_PERIODS = 3
_RARE_SHARE = 0.02


@dataclass(frozen=True)
class Rise:
    """Label number `label` was high in the periods `start` to `stop - 1`."""

    label: int
    start: int
    stop: int
    usual_share: float
    p_value: float


def expected_false_alerts(periods: int) -> float:
    """At most how many alerts chance alone gives, on average, in a steady timeline."""
    return (SINGLE_ALLOWANCE + STRETCH_ALLOWANCE) * max(1, periods / PERIODS_PER_ALLOWANCE)


def find_rises(counts: Indices, watched: Sequence[int]) -> list[Rise]:
    """The rises of the `watched` columns of `counts` [periods, labels], earliest first."""
    totals = counts.sum(axis=1)
    watched = [label for label in watched if 0 < counts[:, label].sum() < totals.sum()]
    if len(counts) < 2 or not watched:
        return []
    rises: list[Rise] = []
    remaining = []
    for label in watched:
        series = _Series.of(label, counts[:, label], totals)
        rises += _stretches(series, 0, len(counts), STRETCH_ALLOWANCE / len(watched))
        remaining.append(series)
    rises += _single_periods(
        remaining, SINGLE_ALLOWANCE * max(1, len(counts) / PERIODS_PER_ALLOWANCE)
    )
    return sorted(rises, key=lambda rise: (rise.start, rise.p_value, rise.label))


@dataclass
class _Series:
    """One label's counts. A period's are set to zero once it is part of a rise."""

    label: int
    hits: np.ndarray
    posts: np.ndarray
    dispersion: float

    @classmethod
    def of(cls, label: int, hits: Indices, posts: Indices) -> "_Series":
        return cls(label, hits.copy(), posts.copy(), _dispersion(hits, posts))

    def rise(self, start: int, stop: int) -> Rise | None:
        """The periods against all the others, unless they are no higher to speak of."""
        hits, posts = self.hits[start:stop].sum(), self.posts[start:stop].sum()
        other_hits, other_posts = self.hits.sum() - hits, self.posts.sum() - posts
        if not hits or not other_posts or hits / posts < _SMALLEST_RATIO * other_hits / other_posts:
            return None
        p_value = fisher_p(self.worth(hits), *self.margins(posts))
        return Rise(self.label, start, stop, float(other_hits / other_posts), p_value)

    def margins(self, posts: int) -> tuple[int, int, int]:
        return self.worth(posts), self.worth(self.hits.sum()), max(self.worth(self.posts.sum()), 1)

    def worth(self, count: int) -> int:
        """How many independent posts would tell as much."""
        return round(count / self.dispersion)


def _dispersion(hits: Indices, posts: Indices) -> float:
    """How many times more the share varies than sampling explains; 1 unless that is clear.

    It rests on the smaller four fifths of the steps between neighbouring periods, without the
    highest period, so that neither a few spikes nor a lasting change can hide by raising it.
    """
    angles = 2 * np.arcsin(np.sqrt((hits + 3 / 8) / (posts + 3 / 4)))
    highest = ((angles - np.median(angles)) * np.sqrt(posts)).argmax()
    angles, posts = np.delete(angles, highest), np.delete(posts, highest)
    steps = np.sort(np.diff(angles) ** 2 / (1 / posts[1:] + 1 / posts[:-1]))
    if len(steps) < 10 or not _is_scattered(angles, posts):
        return 1
    # 0.4377 is the mean of the lower four fifths of a squared normal variable.
    estimate = steps[: round(0.8 * len(steps))].mean() / 0.4377
    return float(estimate) if np.log(max(estimate, 1)) > 4.5 / np.sqrt(len(steps)) else 1


def _is_scattered(angles: np.ndarray, posts: Indices) -> bool:
    """A chi-squared test at 0.1%, by Wilson and Hilferty's cube root.

    Spikes would fool it, but chance fools it far less often than it does the steps.
    """
    freedom = len(angles) - 1
    variance = (posts * (angles - np.average(angles, weights=posts)) ** 2).sum() / freedom
    spread = 2 / (9 * freedom)
    return bool(np.cbrt(variance) > 1 - spread + 3.09 * np.sqrt(spread))


def _stretches(series: _Series, offset: int, size: int, allowance: float) -> Iterator[Rise]:
    """Take out the most unlikely stretch, look for spikes inside it, and repeat.

    A dip is taken out too, with no alert, or it would make all other times look like a rise.
    """
    starts, stops = np.triu_indices(size + 1, 1)
    kept = (stops - starts <= _LONGEST_INNER_STRETCH) | (stops == size) | (starts == 0)
    starts, stops = starts[kept], stops[kept]
    lengths = stops - starts
    # Half of the allowance goes to single periods, so that a spike does not swallow a neighbour.
    levels = allowance / 2 / np.where(lengths == 1, size, len(lengths) * lengths)
    while True:
        evidence, is_higher = _evidence(series, starts, stops)
        best = (evidence + np.log(levels)).argmax()
        start, stop = int(starts[best]), int(stops[best])
        if is_higher[best]:
            rise = series.rise(start, stop) if np.isfinite(evidence[best]) else None
            if not rise or rise.p_value > levels[best]:
                return
            yield replace(rise, start=offset + start, stop=offset + stop)
            if stop - start >= 4:
                hits, posts = series.hits[start:stop], series.posts[start:stop]
                inside = replace(series, hits=hits, posts=posts)
                yield from _stretches(inside, offset + start, stop - start, allowance)
        elif evidence[best] < -np.log(levels[best]):
            return
        series.hits[start:stop] = series.posts[start:stop] = 0


def _evidence(series: _Series, starts: Indices, stops: Indices) -> tuple[np.ndarray, np.ndarray]:
    """For each stretch, the log-likelihood ratio of two shares to one, and whether it is higher."""
    hits, posts = (np.concatenate([[0], values.cumsum()]) for values in (series.hits, series.posts))
    inside = hits[stops] - hits[starts], posts[stops] - posts[starts]
    outside = hits[-1] - inside[0], posts[-1] - inside[1]
    here, elsewhere = inside[0] * outside[1], outside[0] * inside[1]
    # What most of the timeline does is usual, unless it began after a settled start and went on.
    is_lasting = (starts >= _SETTLED_PERIODS) & (posts[stops] == posts[-1])
    is_opening = (stops >= _SETTLED_PERIODS) & (posts[starts] == 0)
    is_minor = (stops - starts == 1) | (2 * inside[1] <= posts[-1])
    higher = (here > _SMALLEST_RATIO * elsewhere) & (is_minor | is_lasting)
    lower = (elsewhere > _SMALLEST_RATIO * here) & is_minor & ~is_opening
    is_candidate = (higher | lower) & (series.posts[starts] > 0) & (series.posts[stops - 1] > 0)
    ratio = _fit(*inside) + _fit(*outside) - _fit(hits[-1], posts[-1])
    return np.where(is_candidate, ratio / series.dispersion, -np.inf), higher


def _fit(hits: np.ndarray, posts: np.ndarray) -> np.ndarray:
    counts = np.array([hits, posts - hits])
    return (counts * np.log(np.maximum(counts, 1) / np.maximum(posts, 1))).sum(axis=0)


def _single_periods(every_series: list[_Series], allowance: float) -> Iterator[Rise]:
    """Test each period against the rest, at the level whose exact false alerts fill `allowance`.

    Counts are whole numbers, so dividing the allowance by the number of tests would waste much of
    it. Rarer emotions get more of it, since they have fewer posts in which to show a rise.
    """
    every_series = [series for series in every_series if series.hits.any()]
    weights = [1 / max(each.hits.sum() / each.posts.sum(), _RARE_SHARE) for each in every_series]
    levels, costs = [np.array([np.inf])], [np.array([np.inf])]
    observed = []
    for series, weight in zip(every_series, weights, strict=True):
        own = np.empty(len(series.posts))
        for posts in np.unique(series.posts):
            alike = series.posts == posts
            first, chance = chances(*series.margins(posts))
            tails = np.append(chance[::-1].cumsum()[::-1], 0) / weight
            levels.append(tails[:-1])
            costs.append(chance * alike.sum())
            hits = np.rint(series.hits[alike] / series.dispersion).astype(np.intp)
            own[alike] = tails.take(hits - first, mode="clip")
        observed.append(own)
    level, cost = np.concatenate(levels), np.concatenate(costs)
    order = np.argsort(level)
    too_high = level[order][cost[order].cumsum() > allowance][0] * (1 - 1e-9)
    for series, own in zip(every_series, observed, strict=True):
        for period in np.flatnonzero(own < too_high).tolist():
            if rise := series.rise(period, period + 1):
                yield rise
