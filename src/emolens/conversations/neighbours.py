"""The posts that a conversation model reads beside each post, in a table of fixed width."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from emolens.conversations.edges import EDGE_KINDS, MENTION, SAME_SPEAKER
from emolens.conversations.keys import Indices
from emolens.conversations.threads import Conversations

Chains = Literal["thread", "speaker"]


@dataclass(frozen=True)
class Link:
    """An edge of this `kind`, followed to `later` or earlier posts, the nearest `slots` of them.

    A `walk` fills its slots by following one edge after another.
    """

    kind: str
    later: bool
    slots: int
    walk: bool = False


LINKS = {
    "parent": Link("reply", False, 1),
    "previous_turn": Link("previous_turn", False, 1),
    "speakers_previous": Link("same_speaker", False, 1),
    "mentioned": Link("mention", False, 3),
    "recent_turns": Link("previous_turn", False, 8, walk=True),
    "speakers_recent": Link("same_speaker", False, 4, walk=True),
    "replies": Link("reply", True, 3),
    "next_turn": Link("previous_turn", True, 1),
    "speakers_next": Link("same_speaker", True, 1),
    "mentioned_by": Link("mention", True, 3),
    "coming_turns": Link("previous_turn", True, 8, walk=True),
    "speakers_coming": Link("same_speaker", True, 4, walk=True),
}


@dataclass(frozen=True)
class PostGraph:
    """The posts that can be judged, numbered chain by chain.

    Attributes:
        rows: Each post's row in its table.
        lengths: Posts in each chain.
        neighbours: [posts, slots]; the number of the post in each slot, or -1.
    """

    rows: Indices
    lengths: Indices
    neighbours: Indices

    @classmethod
    def of(
        cls, posts: Conversations, judged: NDArray[np.bool_], links: Sequence[str], chains: Chains
    ) -> Self:
        """Chains and `links` close over the posts that are not `judged`."""
        rows = posts.order[judged[posts.order]]
        chain = posts.chain[rows]
        if chains == "speaker":
            author, known = posts.author[rows], len(posts.author_names)
            speaker = np.where(author < 0, known + posts.place[rows], author)
            chain = chain * (known + len(judged)) + speaker
            order = np.argsort(chain, kind="stable")
            rows, chain = rows[order], chain[order]
        number = np.full(len(judged) + 1, -1)  # the last entry is what -1 looks up
        number[rows] = np.arange(len(rows))
        columns = [number[_slots(posts, judged, LINKS[name])[rows]] for name in links]
        neighbours = np.hstack([np.empty((len(rows), 0), np.intp), *columns])
        return cls(rows, np.unique(chain, return_counts=True)[1], neighbours)

    def around(self, posts: Indices, hops: int) -> tuple[Indices, Indices, Indices]:
        """What `hops` rounds of message passing need to reach `posts`.

        Returns:
            The posts within reach, their neighbours as positions among them, and the positions
            of `posts` among them.
        """
        members = np.unique(posts)
        for _ in range(hops):
            near = self.neighbours[members]
            members = np.union1d(members, near[near >= 0])
        near = self.neighbours[members]
        found = np.searchsorted(members, near).clip(max=len(members) - 1)
        return members, np.where(members[found] == near, found, -1), np.searchsorted(members, posts)


def links_in(posts: Conversations, *, whole_thread: bool, walks: bool) -> list[str]:
    """The links of which `posts` has an example. A model can learn no others."""
    kinds = {EDGE_KINDS[kind] for kind in np.unique(posts.edges.kind)}
    walked = {link.kind for link in LINKS.values() if link.walk and walks}
    return [
        name
        for name, link in LINKS.items()
        if link.kind in kinds
        and link.walk == (link.kind in walked)
        and (whole_thread or not link.later)
    ]


def _slots(posts: Conversations, judged: NDArray[np.bool_], link: Link) -> Indices:
    """[rows, slots]: the rows that each row reaches by `link`, the nearest first."""
    kind = EDGE_KINDS.index(link.kind)
    source, target = _edges(posts, kind)
    source = _stand_ins(posts, judged, SAME_SPEAKER if kind == MENTION else kind)[source]
    kept = (source >= 0) & judged[target]
    reader, read = (source[kept], target[kept]) if link.later else (target[kept], source[kept])
    order = np.lexsort((posts.rank[read] * (1 if link.later else -1), reader))
    reader, read = reader[order], read[order]
    slot = np.arange(len(reader)) - np.searchsorted(reader, reader)
    fits = slot < link.slots
    table = np.full((len(judged), link.slots), -1)
    table[reader[fits], slot[fits]] = read[fits]
    for step in range(1, link.slots if link.walk else 0):
        table[:, step] = np.where(table[:, step - 1] < 0, -1, table[table[:, step - 1], 0])
    return table


def _edges(posts: Conversations, kind: int) -> tuple[Indices, Indices]:
    chosen = posts.edges.kind == kind
    return posts.edges.source[chosen], posts.edges.target[chosen]


def _stand_ins(posts: Conversations, judged: NDArray[np.bool_], kind: int) -> Indices:
    """Each row itself if it is judged, else the first that is, back along edges of `kind`."""
    source, target = _edges(posts, kind)
    stand_in = np.full(len(judged) + 1, -1)
    stand_in[target] = source
    stand_in[:-1][judged] = np.flatnonzero(judged)
    while not np.array_equal(further := stand_in[stand_in], stand_in):
        stand_in = further
    return stand_in
