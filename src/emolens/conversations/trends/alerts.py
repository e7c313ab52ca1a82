"""Rises in the timeline, with who wrote the posts, where, and what they said."""

from collections.abc import Iterator

import numpy as np

from emolens.conversations.keys import Indices
from emolens.conversations.trends.counting import cross_count, share_with_interval
from emolens.conversations.trends.examples import Quoter
from emolens.conversations.trends.findings import Alert
from emolens.conversations.trends.periods import Periods
from emolens.conversations.trends.rises import find_rises
from emolens.conversations.trends.shares import group_name

_NO_EMOTION = frozenset({"neutral", "none", "no emotion", "no_emotion", "other", "others"})


def is_emotion(label: str) -> bool:
    return label.casefold() not in _NO_EMOTION


def find_alerts(quoter: Quoter, periods: Periods) -> Iterator[Alert]:
    labels, label = quoter.posts.labelling.names, quoter.posts.labelling.label
    counts = cross_count(periods.of_post, label, (len(periods.starts), len(labels)))
    for rise in find_rises(counts, [i for i, name in enumerate(labels) if is_emotion(name)]):
        during = np.flatnonzero((periods.of_post >= rise.start) & (periods.of_post < rise.stop))
        rows = during[label[during] == rise.label]
        authors = quoter.posts.conversations.author[rows]
        yield Alert(
            labels[rise.label],
            *periods.span(rise.start, rise.stop - 1),
            len(during),
            len(rows),
            *share_with_interval(len(rows), len(during)),
            usual_share=rise.usual_share,
            p_value=rise.p_value,
            authors=len(np.unique(authors)) if (authors >= 0).all() else None,
            mostly_in=dict(_majorities(quoter, rows)),
            examples=quoter.clearest(rows, 5),
        )


def _majorities(quoter: Quoter, rows: Indices) -> Iterator[tuple[str, str]]:
    for grouping in quoter.posts.groupings:
        groups, sizes = np.unique(grouping.group[rows], return_counts=True)
        if 2 * sizes.max() > len(rows):
            yield grouping.column, group_name(quoter, grouping, groups[sizes.argmax()])
