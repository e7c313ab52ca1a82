"""Threads whose second half is more heated than their first."""

from collections.abc import Sequence

import numpy as np

from emolens.conversations.keys import Indices
from emolens.conversations.trends.examples import Quoter
from emolens.conversations.trends.findings import Escalation, HeatedThread
from emolens.errors import InputError
from emolens.tables.columns import list_names

_HEATED = frozenset(
    "anger angry annoyance annoyed contempt disapproval disgust disgusted frustrated frustration "  # noqa: SIM905
    "hate hostile mad negative rage toxic".split()
)
_FEWEST_POSTS, _FEWEST_HEATED, _SMALLEST_RISE = 4, 2, 0.25
_LISTED_THREADS = 10


def heated_labels(labels: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The labels that are `wanted`, or by default those with names like anger and disgust."""
    folded = {label.casefold() for label in labels}
    if unknown := [name for name in wanted if name.casefold() not in folded]:
        raise InputError(
            f"Expected --heated to name labels out of {list_names(labels)}, but got "
            f"{list_names(unknown)}."
        )
    chosen = {name.casefold() for name in wanted} or _HEATED
    return [label for label in labels if label.casefold() in chosen]


def find_escalation(quoter: Quoter, labels: list[str]) -> Escalation:
    conversations, labelling = quoter.posts.conversations, quoter.posts.labelling
    rows = conversations.order[labelling.label[conversations.order] >= 0]
    is_heated = np.isin(labelling.names, labels)[labelling.label[rows]]
    starts = np.flatnonzero(np.diff(conversations.chain[rows], prepend=-1))
    stops = np.append(starts[1:], len(rows))
    long_enough = stops - starts >= _FEWEST_POSTS
    starts, stops = starts[long_enough], stops[long_enough]

    half = (stops - starts) // 2
    so_far = np.concatenate([[0], is_heated.cumsum()])
    first, second = so_far[starts + half] - so_far[starts], so_far[stops] - so_far[stops - half]
    rising = np.flatnonzero((second >= _FEWEST_HEATED) & (second - first >= _SMALLEST_RISE * half))
    calming = (first >= _FEWEST_HEATED) & (first - second >= _SMALLEST_RISE * half)
    # Proportional to the z statistic, so that a long thread outranks a short one that rose as much.
    both = (first + second)[rising]
    strength = (second - first)[rising] / np.sqrt(both * (2 - both / half[rising]))

    threads = []
    for i in rising[np.argsort(-strength, kind="stable")[:_LISTED_THREADS]].tolist():
        members = rows[starts[i] : stops[i]]
        threads.append(
            HeatedThread(
                _thread_name(quoter, int(conversations.thread[members[0]])),
                len(members),
                float(first[i] / half[i]),
                float(second[i] / half[i]),
                [quoter.quote(row) for row in _excerpt(members, is_heated[starts[i] : stops[i]])]
                if quoter.has_texts
                else [],
            )
        )
    return Escalation(labels, len(starts), len(rising), int(calming.sum()), threads)


def _thread_name(quoter: Quoter, thread: int) -> str:
    names = quoter.posts.conversations.thread_names
    return quoter.names.value(names[thread]) if thread < len(names) else f"#{thread + 1}"


def _excerpt(members: Indices, is_heated: np.ndarray) -> list[int]:
    """The opening post, the one before the second half turns heated, and three heated ones."""
    later = len(members) - len(members) // 2
    heated = later + np.flatnonzero(is_heated[later:])[:3]
    return members[np.unique([0, heated[0] - 1, *heated])].tolist()
