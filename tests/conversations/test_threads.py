import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emolens.conversations.compact import Packed
from emolens.conversations.edges import EDGE_KINDS
from emolens.conversations.threads import build_conversations
from emolens.errors import InputError
from emolens.tables.roles import ROLES


def build(texts, **columns):
    return build_conversations(list(texts), columns)


def chains(posts):
    found = {}
    for row in posts.order:
        found.setdefault(posts.chain[row], []).append(posts.texts[row])
    return list(found.values())


def links(posts, kind):
    edges = posts.edges
    return [
        (posts.texts[source], posts.texts[target])
        for source, target, number in zip(edges.source, edges.target, edges.kind, strict=True)
        if EDGE_KINDS[number] == kind
    ]


def test_every_kind_of_edge():
    posts = build(
        ["c @Ann", "a", "d", "b", "elsewhere @ann"],
        thread=["t", "t", "t", "t", "u"],
        author=["bo", "ann", "ann", "cy", "bo"],
        time=["3", "1", "10", "2", "4"],
        id=["c", "a", "d", "b", "e"],
        parent=["b", "", "a", "a", ""],
    )
    assert chains(posts) == [["a", "b", "c @Ann", "d"], ["elsewhere @ann"]]
    assert posts.place.tolist() == [2, 0, 3, 1, 0]
    assert links(posts, "reply") == [("a", "b"), ("b", "c @Ann"), ("a", "d")]
    assert links(posts, "previous_turn") == [("a", "b"), ("b", "c @Ann"), ("c @Ann", "d")]
    assert links(posts, "same_speaker") == [("a", "d")]
    assert links(posts, "mention") == [("a", "c @Ann")]
    assert posts.assumed == {}


def test_without_threads_authors_are_chains_and_mentions_join_them():
    texts = ["one", "two", "ann: hi", "mail me at x@ann", "three"]
    posts = build(texts, author=["ann", "ann", "bo", "bo", "ann"], time=[1, 2, 3, 4, 5])
    assert chains(posts) == [["ann: hi", "mail me at x@ann"], ["one", "two", "three"]]
    assert links(posts, "mention") == [("two", "ann: hi")]


def test_reply_trees_are_threads_and_ids_match_across_spellings():
    posts = build("abcd", id=[1, 2, 3, 4], parent=["0", "1.0", None, 3.0])
    assert chains(posts) == [["a", "b"], ["c", "d"]]
    assert posts.assumed == {}


def test_parents_without_ids_group_the_posts_that_answer_the_same_one():
    posts = build("abcd", parent=["x", "x", "0", "0"], time=[2, 1, 3, 4])
    assert chains(posts) == [["b", "a"], ["c"], ["d"]]


def test_reddit_parents_carry_a_prefix():
    posts = build("abc", id=["x9", "xa", "xb"], parent=["t3_p", "t1_x9", "t1_xa"])
    assert links(posts, "reply") == [("a", "b"), ("b", "c")]


def test_ids_may_restart_in_each_thread():
    posts = build("abcd", thread="1122", id=["9", "10", "9", "10"], parent=["", "9", "", "9"])
    assert links(posts, "reply") == [("a", "b"), ("c", "d")]
    assert posts.assumed == {}


def test_a_thread_with_nothing_to_order_it_gives_no_context():
    posts = build("abc", thread="xxy", author="ppp")
    assert posts.thread.tolist() == [0, 0, 1]
    assert sorted(chains(posts)) == [["a"], ["b"], ["c"]]
    assert len(posts.edges) == 0
    assert posts.assumed == {"unordered": 2}
    assert "number them" in posts.notes[0]


@pytest.mark.parametrize(
    ("columns", "order", "assumed"),
    [
        ({"time": [1, 2, 3], "parent": ["", "gone", "1"]}, "abc", {"missing_parents": 1}),
        ({"time": [1, 2, 3], "parent": ["3", "1", "2"]}, "abc", {"cycles": 1}),
        ({"time": [1, 2, 3], "parent": ["1", "", ""]}, "abc", {"cycles": 1}),
        ({"time": [1, 2, 3], "id": "112", "parent": ["", "", "1"]}, "abc", {"repeated_ids": 1}),
        ({"time": [5, 5, 1], "id": "213"}, "cba", {"equal_times": 1}),
        ({"time": ["", 2, 1]}, "cba", {"missing_times": 1}),
        ({"time": ["", 2, 1], "parent": ["", "", "1"]}, "acb", {"missing_times": 1}),
        ({"time": [2, 1, 3], "parent": ["", "1", ""]}, "abc", {"early_replies": 1}),
        ({"id": ["10", "9", "11"]}, "bac", {"ordered_by_id": 2}),
        ({"thread": ["t", "", ""], "parent": ["", "1", "2"]}, "abc", {"missing_threads": 2}),
        ({"thread": ["", "1", "1"], "parent": ["", "1", "1"]}, "abc", {"ordered_by_id": 1}),
    ],
)
def test_flawed_tables_are_ordered_and_the_flaws_counted(columns, order, assumed):
    posts = build("abc", **{"thread": "ttt", "id": "123", **columns})
    assert chains(posts) == [list(order)]
    assert posts.assumed == assumed
    assert len(posts.notes) == 1


def test_one_thread_of_100_000_replies_in_a_circle():
    size = 100_000
    ids = np.random.default_rng(0).permutation(size)
    posts = build(["x"] * size, id=ids.tolist(), parent=((ids - 1) % size).tolist())
    assert posts.place.tolist() == ids.tolist()
    assert len(posts.edges) == 2 * (size - 1)
    assert posts.assumed == {"cycles": 1}


def test_columns_must_fit():
    with pytest.raises(InputError, match="each of the 2 texts"):
        build("ab", time=[1])
    with pytest.raises(InputError, match="'speaker'"):
        build("ab", speaker="xy")


few = st.sampled_from(["", "1", "2", "3"])
rows = st.lists(st.tuples(st.sampled_from(["a", "b @1", "2: c"]), *[few] * 5), max_size=12)


@settings(max_examples=250, derandomize=True, deadline=None)
@given(rows, st.sets(st.sampled_from(ROLES)), st.randoms(use_true_random=False))
def test_row_order_changes_nothing_and_edges_point_forward(rows, roles, random):
    def outline(rows):
        kept = [i + 1 for i, role in enumerate(ROLES) if role in roles]
        posts = build([r[0] for r in rows], **{ROLES[i - 1]: [r[i] for r in rows] for i in kept})
        edges = posts.edges
        assert (posts.rank[edges.source] < posts.rank[edges.target]).all()
        assert set(posts.chain) == set(range(len(set(posts.chain))))
        if posts.threaded:
            assert (posts.thread[edges.source] == posts.thread[edges.target]).all()
        spot = np.column_stack([posts.thread, posts.chain, posts.place])
        content = [[rows[row][i] for i in [0, *kept]] for row in posts.order]
        arrays = spot[posts.order], spot[edges.source], spot[edges.target], edges.kind
        return content, [array.tolist() for array in arrays], posts.assumed

    assert outline(rows) == outline(random.sample(rows, len(rows)))


@pytest.mark.parametrize("first", [7, 2**63 - 2, 10**30])
def test_whole_ids_of_any_size_stay_apart(first):
    ids = [str(first + step) for step in range(3)]
    assert build("abc", id=ids, parent=["", ids[0], ids[1]]).parent.tolist() == [-1, 0, 1]


@given(st.lists(st.lists(st.text("a\0😡", max_size=3) | st.none() | st.integers(), max_size=3)))
def test_packed_cells_come_back_as_they_were(batches):
    column = Packed()
    for cells in batches:
        column.extend(cells)
    assert list(column.unpack()) == [cell for cells in batches for cell in cells]
