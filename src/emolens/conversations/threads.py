"""From the thread, author, time, id and parent columns to posts in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from emolens.conversations import replies
from emolens.conversations.assumptions import describe_assumptions, nonzero
from emolens.conversations.edges import Edges, find_edges
from emolens.conversations.keys import Indices, as_keys, encode, look_up, match_ids, number_keys
from emolens.conversations.times import Times, parse_times
from emolens.errors import InputError
from emolens.tables.cells import cell_text
from emolens.tables.roles import ROLES

# How exports say "not a reply". A post that really has one of these ids is still found.
_NO_PARENT = frozenset({"", "0", "-1", "-", "na", "n/a", "nan", "null", "none", "\\n"})


@dataclass(frozen=True)
class Conversations:
    """Posts in order. Every array but `order` has one entry for each row of the table.

    Attributes:
        thread: The post's thread, numbered from 0 without gaps: the thread column, else its reply
            tree, else its author's posts, else the post alone. Split training data by this.
        chain: The same as `thread`, unless nothing tells the posts' order: then the post alone.
        place: The post's position in its chain, from 0.
        order: The rows, sorted by chain and place.
        rank: Lower for the earlier of any two posts that an edge may join.
        parent: The row that the post answers, or -1.
        author: An index into `author_names`, or -1.
        author_names: Each author once.
        thread_names: The thread column's values, which name the first threads.
        threaded: Whether the threads are conversations, rather than authors or lone posts.
        ordered: Whether a time, id or parent column tells the posts' order.
        times: The time column, if there is one.
        assumed: Counts of what was assumed; `notes` puts them in words.
    """

    thread: Indices
    chain: Indices
    place: Indices
    order: Indices
    rank: Indices
    parent: Indices
    author: Indices
    author_names: list[str] = field(repr=False)
    thread_names: list[str] = field(repr=False)
    threaded: bool
    ordered: bool
    times: Times | None
    assumed: dict[str, int]
    texts: Sequence[object] = field(repr=False)

    @cached_property
    def edges(self) -> Edges:
        """Links from earlier to later posts, found on first use."""
        return find_edges(self)

    @property
    def notes(self) -> list[str]:
        """What was assumed, a sentence each, to show the user."""
        return describe_assumptions(self.assumed)


def build_conversations(
    texts: Sequence[object], columns: Mapping[str, Sequence[Any]], *, day_first: bool | None = None
) -> Conversations:
    """Put posts in order, in a way that the order of the rows does not change.

    A reply follows the post it answers. Otherwise posts go by time, then id, author and text.
    Only rows that agree in all of these can swap places when the table is shuffled.

    Args:
        texts: The posts.
        columns: Raw cells for any of "thread", "author", "time", "id" and "parent".
        day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
    """
    size = len(texts)
    _check(columns, size)
    nobody: tuple[Indices, list[str]] = (np.full(size, -1), [])
    thread, thread_names = encode(columns["thread"]) if "thread" in columns else nobody
    author, author_names = encode(columns["author"]) if "author" in columns else nobody
    times = parse_times(columns["time"], day_first=day_first) if "time" in columns else None
    time = np.where(np.isnan(times.values), np.inf, times.values) if times else np.zeros(size)
    id_keys = as_keys(columns.get("id", []))
    parent_keys = as_keys(columns.get("parent", []))
    has_ids = any(id_keys)
    ids, wanted = match_ids(id_keys, parent_keys or [""] * size) if has_ids else [nobody[0]] * 2
    if has_ids and thread_names and len(blank := np.flatnonzero(thread < 0)):
        # Some exports name a thread after its first post, and leave that post's own cell empty.
        thread[blank] = look_up([id_keys[row] for row in blank.tolist()], number_keys(thread_names))
    threaded = bool(thread_names) or any(parent_keys)
    ordered = has_ids or bool(times and np.isfinite(time).any())
    assumed = (times.assumed if times else {}) | nonzero(
        missing_threads=thread_names and (thread < 0).sum(),
        missing_authors=author_names and (author < 0).sum(),
    )
    if any(parent_keys) and not has_ids and not thread_names:
        # Without ids, all that is known is which posts answer the same one.
        thread = encode(["" if key.lower() in _NO_PARENT else key for key in parent_keys])[0]

    rank = _rank(time, ids, thread, author, texts, parent_keys)
    parent, root = np.full(size, -1), np.arange(size)
    if has_ids:
        parent, repeated = replies.find_parents(ids, wanted, thread, rank)
        orphans = _count_orphans(parent_keys, wanted, parent)
        cycles = replies.cut_cycles(parent, rank)
        assumed |= nonzero(repeated_ids=repeated, missing_parents=orphans, cycles=cycles)
        rank, root = _replies_after_parents(parent, rank, untimed=np.isinf(time))
        is_early = np.isfinite(time[parent]) & (time < time[parent]) & (parent >= 0)
        assumed |= nonzero(early_replies=is_early.sum())

    thread = _fill_threads(thread if threaded else author, root, rank)
    chain = thread if ordered else rank
    order = np.argsort(chain * size + rank)
    follows = np.diff(chain[order], prepend=-1) == 0
    steps = np.arange(size)
    place = np.empty(size, np.intp)
    place[order] = steps - np.maximum.accumulate(np.where(follows, 0, steps))
    tied = follows[1:] & (time[order[1:]] == time[order[:-1]]) & np.isfinite(time[order[1:]])
    tied &= parent[order[1:]] != order[:-1]
    assumed |= nonzero(
        **{"equal_times" if times else "ordered_by_id": tied.sum()},
        unordered=not ordered and (np.bincount(thread)[thread] > 1).sum(),
    )
    return Conversations(
        *(thread, chain, place, order, rank, parent, author, author_names, thread_names),
        *(threaded, ordered, times, assumed, texts),
    )


def _check(columns: Mapping[str, Sequence[Any]], size: int) -> None:
    for role, cells in columns.items():
        if role not in ROLES:
            raise InputError(f"Expected a column role out of {', '.join(ROLES)}, but got {role!r}.")
        if len(cells) != size:
            raise InputError(
                f"Expected a {role} for each of the {size:,} texts, but got {len(cells):,}."
            )


def _rank(
    time: np.ndarray,
    ids: Indices,
    thread: Indices,
    author: Indices,
    texts: Sequence[object],
    parents: Sequence[str],
) -> Indices:
    """Each row's position when sorted by content. Only the rows that tie have their texts read."""
    keys = [time, np.where(ids < 0, len(ids), ids), thread, author]
    order = np.argsort(time)
    ties = np.ones(max(len(order) - 1, 0), bool)
    for key, next_key in zip(keys, [*keys[1:], None], strict=True):
        ties &= key[order[1:]] == key[order[:-1]]
        if not ties.any():
            break
        run = np.concatenate([[0], np.cumsum(~ties)])
        spots = np.flatnonzero(np.append(ties, False) | np.append(False, ties))
        rows = order[spots]
        if next_key is None:
            words = [(cell_text(texts[r]), parents[r] if parents else "") for r in rows.tolist()]
            within = _inverse(np.array(sorted(range(len(rows)), key=words.__getitem__)))
        else:
            within = next_key[rows] + 1
        order[spots] = rows[np.argsort(run[spots] * (len(order) + 2) + within)]
    return _inverse(order)


def _count_orphans(parent_keys: Sequence[str], wanted: Indices, parent: Indices) -> int:
    unknown = np.flatnonzero(wanted < 0).tolist() if parent_keys else []
    strangers = sum(parent_keys[row].lower() not in _NO_PARENT for row in unknown)
    return strangers + int(((wanted >= 0) & (parent < 0)).sum())


def _replies_after_parents(
    parent: Indices, rank: Indices, untimed: np.ndarray
) -> tuple[Indices, Indices]:
    """Ranks in which every reply follows its parent, and each post's root."""
    # A post with no time comes last, unless a reply shows that it was there before.
    key = np.where(untimed, replies.earliest_below(parent, rank), rank) if untimed.any() else rank
    root, depth, latest = replies.climb(parent, key)
    if np.array_equal(latest, rank):
        return rank, root
    return _inverse(np.lexsort((rank, depth, latest))), root


def _fill_threads(thread: Indices, root: Indices, rank: Indices) -> Indices:
    """Give each post with no thread that of its root, or a new one."""
    thread = thread[root]
    if (lone := thread < 0).any():
        thread[lone] = thread.max() + 1 + np.unique(rank[root[lone]], return_inverse=True)[1]
    return thread


def _inverse(order: Indices) -> Indices:
    positions = np.empty(len(order), np.intp)
    positions[order] = np.arange(len(order))
    return positions
