"""Shares of each emotion: overall, in groups and in periods."""

import numpy as np

from emolens.conversations.keys import Indices
from emolens.conversations.trends.counting import share_with_interval
from emolens.conversations.trends.examples import Quoter
from emolens.conversations.trends.findings import Group, Period, Share
from emolens.conversations.trends.periods import Periods
from emolens.conversations.trends.posts import Grouping

MOST_GROUPS = 50
_BLANK, _OTHERS = "(blank)", "(all others)"


def overall_shares(quoter: Quoter) -> dict[str, Share]:
    everything = np.zeros(len(quoter.posts.texts), np.intp)
    return _shares(quoter, everything, 1, examples=3)[0][1]


def group_shares(quoter: Quoter, grouping: Grouping) -> list[Group]:
    """The largest groups, largest first, then the rest as one."""
    group = np.where(grouping.group < 0, len(grouping.names), grouping.group)
    sizes = np.bincount(group[quoter.posts.labelling.label >= 0], minlength=group.max() + 1)
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))]
    place = np.full(len(sizes), len(largest))
    place[largest] = np.arange(len(largest))
    names = [*(group_name(quoter, grouping, number) for number in largest), _OTHERS]
    cells = _shares(quoter, place[group], len(names), examples=1)
    return [Group(name, *cell) for name, cell in zip(names, cells, strict=True) if cell[0]]


def group_name(quoter: Quoter, grouping: Grouping, number: int) -> str:
    if not 0 <= number < len(grouping.names):
        return _BLANK
    spell = quoter.names.person if grouping.holds_people else quoter.names.value
    return spell(grouping.names[number])


def period_shares(quoter: Quoter, periods: Periods) -> list[Period]:
    cells = _shares(quoter, periods.of_post, len(periods.starts), examples=1)
    return [Period(*periods.span(place, place), *cell) for place, cell in enumerate(cells)]


def _shares(
    quoter: Quoter, part: Indices, parts: int, *, examples: int
) -> list[tuple[int, dict[str, Share]]]:
    """For each part, its number of labelled posts and the share of each label."""
    labels, label = quoter.posts.labelling.names, quoter.posts.labelling.label
    count = parts * len(labels)
    # The smallest type lets NumPy sort by counting.
    cell = np.where((part < 0) | (label < 0), count, part * len(labels) + label)
    order = np.argsort(cell.astype(np.min_scalar_type(count)), kind="stable")
    cells = np.split(order, np.bincount(cell, minlength=count + 1).cumsum())
    found = []
    for start in range(0, count, len(labels)):
        members = dict(zip(labels, cells[start : start + len(labels)], strict=True))
        total = sum(map(len, members.values()))
        shares = {
            name: Share(
                len(rows), *share_with_interval(len(rows), total), quoter.clearest(rows, examples)
            )
            for name, rows in members.items()
            if total
        }
        found.append((total, shares))
    return found
