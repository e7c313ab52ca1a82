"""Which emotions go with which in replies. This is association: both may have one cause."""

import numpy as np

from emolens.conversations.trends.counting import cross_count, fisher_p, share_with_interval
from emolens.conversations.trends.examples import Quoter
from emolens.conversations.trends.findings import Association, Replies

_FALSE_FINDINGS = 0.05
_SMALLEST_RATIO = 1.2


def find_replies(quoter: Quoter) -> Replies | None:
    """Count pairs of a post and another person's reply, or None if there are none."""
    conversations, labelling = quoter.posts.conversations, quoter.posts.labelling
    labels, label, author = labelling.names, labelling.label, conversations.author
    basis, parent = "parent", conversations.parent
    if (parent < 0).all():
        basis, parent = "previous_turn", np.full(len(label), -1)
        parent[conversations.order[1:]] = conversations.order[:-1]
        parent[conversations.place == 0] = -1
    counted = (parent >= 0) & (label >= 0) & (label[parent] >= 0)
    rows = np.flatnonzero(counted & ((author < 0) | (author != author[parent])))
    if not len(rows):
        return None
    before, after = label[parent[rows]], label[rows]
    counts = cross_count(before, after, (len(labels), len(labels)))

    level = _FALSE_FINDINGS / (counts.any(axis=0).sum() * counts.any(axis=1).sum())
    found = []
    for post, reply in np.argwhere(counts).tolist():
        count, replies = int(counts[post, reply]), int(counts[post].sum())
        marked = int(counts[:, reply].sum())
        other_share = (marked - count) / max(len(rows) - replies, 1)
        p_value = fisher_p(count, replies, marked, len(rows))
        if p_value < level and count / replies >= _SMALLEST_RATIO * other_share:
            found.append((p_value, post, reply, replies, count, other_share))

    associations = [
        Association(
            labels[post],
            labels[reply],
            replies,
            count,
            *share_with_interval(count, replies),
            other_share,
            examples=[
                [quoter.quote(parent[row]), quoter.quote(row)]
                for row in quoter.clearest_rows(rows[(before == post) & (after == reply)], 2)
            ],
        )
        for _, post, reply, replies, count, other_share in sorted(found)
    ]
    table = {
        name: dict(zip(labels, row, strict=True))
        for name, row in zip(labels, counts.tolist(), strict=True)
    }
    return Replies(basis, len(rows), table, associations)
