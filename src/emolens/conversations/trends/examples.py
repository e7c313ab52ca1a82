"""Choosing and quoting the posts behind a figure."""

import re

import numpy as np

from emolens.conversations.keys import Indices
from emolens.conversations.trends.findings import Example
from emolens.conversations.trends.periods import spell_time
from emolens.conversations.trends.posts import Posts
from emolens.conversations.trends.pseudonyms import Pseudonyms
from emolens.tables import cell_text

_QUOTED_CHARACTERS = 400
_SHORTLIST = 20


class Quoter:
    """Quotes posts, with people's names as `names` gives them."""

    def __init__(self, posts: Posts, names: Pseudonyms) -> None:
        self.posts = posts
        self.names = names
        self.has_texts = "text" in posts.columns
        self._times = posts.conversations.times

    def clearest(self, rows: Indices, count: int) -> list[Example]:
        """The `count` of `rows` whose labels are surest, no two with the same text."""
        return [self.quote(row) for row in self.clearest_rows(rows, count)]

    def clearest_rows(self, rows: Indices, count: int) -> list[int]:
        if not self.has_texts:
            return []
        confidence, rank = self.posts.labelling.confidence, self.posts.conversations.rank
        # Ranks come from the posts' content, so that the order of the rows decides no tie.
        size = _SHORTLIST * count
        if len(rows) > size:
            rows = rows[confidence[rows] >= np.partition(confidence[rows], -size)[-size]]
        chosen: dict[str, int] = {}
        for row in rows[np.lexsort((rank[rows], -confidence[rows]))[:size]].tolist():
            chosen.setdefault(cell_text(self.posts.texts[row]).strip().casefold(), row)
            if len(chosen) == count:
                break
        return list(chosen.values())

    def quote(self, row: int) -> Example:
        conversations, labelling = self.posts.conversations, self.posts.labelling
        label, author = labelling.label[row], conversations.author[row]
        text = cell_text(self.posts.texts[row]).strip()
        if len(text) > _QUOTED_CHARACTERS:
            # Half a name would not be recognised, so the last word goes whole.
            text = re.sub(r"\S{0,60}$", "", text[:_QUOTED_CHARACTERS], count=1).rstrip() + "…"
        time = None
        if self._times and not np.isnan(self._times.values[row]):
            time = spell_time(self._times.values[row], self._times)
        return Example(
            author=self.names.person(conversations.author_names[author]) if author >= 0 else None,
            text=self.names.text(text),
            label=labelling.names[label] if label >= 0 else None,
            time=time,
        )
