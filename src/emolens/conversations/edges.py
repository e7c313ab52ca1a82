"""The graph of a conversation: at most three edges into a post, and one more for each mention."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from emolens.conversations.keys import Indices
from emolens.tables.cells import cell_text

if TYPE_CHECKING:
    from emolens.conversations.threads import Conversations

EDGE_KINDS = ("reply", "previous_turn", "same_speaker", "mention")
REPLY, PREVIOUS_TURN, SAME_SPEAKER, MENTION = range(len(EDGE_KINDS))

AT_MENTION = re.compile(r"(?<![\w@])@(\w+(?:[.-]\w+)*)")
# In chat, "name: ..." or "name, ..." addresses someone.
_ADDRESS = re.compile(r"\s*([^\s:,@]{1,40})[:,]")


@dataclass(frozen=True)
class Edges:
    """Directed links, sorted by the target's chain and place, then by kind.

    Two posts may be joined by several kinds. Edges stay inside a thread, except that mentions
    join authors' chains when there are no threads.

    Attributes:
        source: The row of the earlier post.
        target: The row of the later post.
        kind: An index into `EDGE_KINDS`.
    """

    source: Indices
    target: Indices
    kind: Indices

    def __len__(self) -> int:
        return len(self.kind)


def find_edges(posts: "Conversations") -> Edges:
    """Link each post to its parent, the turn before, and the last posts of the people in it."""
    none = np.empty(0, np.intp)
    if not posts.ordered:
        return Edges(none, none, none)
    answers = np.flatnonzero(posts.parent >= 0)
    turns = np.flatnonzero(posts.place[posts.order] > 0) if posts.threaded else none
    signed = np.flatnonzero(posts.author >= 0)
    pairs = [
        (posts.parent[answers], answers),
        (posts.order[turns - 1], posts.order[turns]),
        _latest_by(posts, signed, posts.author[signed]),
        _latest_by(posts, *_mentions(posts)),
    ]
    source, target = np.concatenate(pairs, axis=1)
    kind = np.repeat(np.arange(len(pairs)), [len(rows) for rows, _ in pairs])
    order = np.lexsort((posts.rank[source], kind, posts.place[target], posts.chain[target]))
    return Edges(source[order], target[order], kind[order])


def handle(name: str) -> str:
    """An author's name as a mention of it is matched."""
    return name.lstrip("@").casefold()


def _mentions(posts: "Conversations") -> tuple[Indices, Indices]:
    """The row and the author named, for each mention of an author in the table."""
    authors = {handle(name): number for number, name in enumerate(posts.author_names)}
    found = []
    for row, text in enumerate(map(cell_text, posts.texts) if authors else ()):
        names = AT_MENTION.findall(text) if "@" in text else []
        if address := _ADDRESS.match(text):
            names.append(address[1])
        if names:
            found += [(row, authors[name]) for name in set(map(handle, names)) if name in authors]
    rows, named = np.array(found, np.intp).reshape(-1, 2).T
    others = named != posts.author[rows]
    return rows[others], named[others]


def _latest_by(posts: "Conversations", rows: Indices, authors: Indices) -> tuple[Indices, Indices]:
    """Pair each of `rows` with the last post before it by the matching one of `authors`."""
    if not len(rows):
        return rows, rows
    size = len(posts.rank)
    scope = posts.thread if posts.threaded else np.zeros(size, np.intp)
    width = len(posts.author_names) + 1
    voices, voice = np.unique(scope * width + posts.author + 1, return_inverse=True)
    by_voice = np.argsort(voice * size + posts.rank)
    wanted = scope[rows] * width + authors + 1
    keys = (voice * size + posts.rank)[by_voice]
    before = np.searchsorted(keys, np.searchsorted(voices, wanted) * size + posts.rank[rows]) - 1
    earlier = by_voice[before]
    found = (before >= 0) & (voices[voice[earlier]] == wanted)
    return earlier[found], rows[found]
