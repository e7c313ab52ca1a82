"""Reply trees. Every walk doubles its stride, so a chain of any depth takes a few array passes."""

from collections.abc import Iterator

import numpy as np

from emolens.conversations.keys import Indices


def find_parents(
    ids: Indices, wanted: Indices, thread: Indices, rank: Indices
) -> tuple[Indices, int]:
    """The row that each post answers (-1 for none), and how many posts repeat an id.

    An id need be unique only within its thread. A post with no thread may answer a post in any.
    """
    width = ids.max(initial=0) + 1
    parent, repeated = _earliest_with(
        np.where(ids < 0, -1, (thread + 1) * width + ids),
        np.where(wanted < 0, -1, (thread + 1) * width + wanted),
        rank,
    )
    stray = (parent < 0) & (thread < 0) & (wanted >= 0)
    if stray.any():
        parent[stray] = _earliest_with(ids, wanted[stray], rank)[0]
    return parent, repeated


def cut_cycles(parent: Indices, rank: Indices) -> int:
    """Unlink the earliest post of each circle of replies, in place, and count the circles."""
    earliest = rank.copy()
    for posts, above in _strides(parent):
        earliest[posts] = np.minimum(earliest[posts], earliest[above])
    # Posts still climbing after as many steps as there are posts have reached a circle.
    first = np.unique(above[earliest[above] == rank[above]])
    parent[first] = -1
    return len(first)


def climb(parent: Indices, rank: Indices) -> tuple[Indices, Indices, Indices]:
    """Each post's root, its depth, and the highest rank on its path to the root."""
    root = np.where(parent < 0, np.arange(len(parent)), parent)
    depth = (parent >= 0).astype(np.intp)
    latest = rank.copy()
    for posts, above in _strides(parent):
        latest[posts] = np.maximum(latest[posts], latest[above])
        depth[posts] += depth[above]
        root[posts] = root[above]
    return root, depth, latest


def earliest_below(parent: Indices, rank: Indices) -> Indices:
    """The lowest rank among each post and the replies under it."""
    earliest = rank.copy()
    for posts, above in _strides(parent):
        np.minimum.at(earliest, above, earliest[posts])
    return earliest


def _strides(parent: Indices) -> Iterator[tuple[Indices, Indices]]:
    """The posts that have an ancestor 1, 2, 4... steps up, with that ancestor."""
    ancestor = parent.copy()
    posts = np.flatnonzero(parent >= 0)
    for _ in range(len(parent).bit_length() + 1):
        above = ancestor[posts]
        yield posts, above
        if not len(posts):
            return
        ancestor[posts] = further = ancestor[above]
        posts = posts[further >= 0]


def _earliest_with(keys: Indices, wanted: Indices, rank: Indices) -> tuple[Indices, int]:
    rows = np.flatnonzero(keys >= 0)
    if not len(rows):
        return np.full(len(wanted), -1), 0
    rows = rows[np.argsort(keys[rows])]
    ordered = keys[rows]
    repeated = int((ordered[1:] == ordered[:-1]).sum())
    if repeated:
        rows = rows[np.lexsort((rank[rows], ordered))]
    found = np.searchsorted(ordered, wanted).clip(max=len(rows) - 1)
    return np.where(ordered[found] == wanted, rows[found], -1), repeated
