import numpy as np

from emolens.conversations.neighbours import PostGraph, links_in
from emolens.conversations.threads import build_conversations

TEXTS = ["hi", "hello", "", "@bo @cy look", "yes"]
POSTS = build_conversations(
    TEXTS,
    {
        "thread": ["t"] * 5,
        "author": ["al", "bo", "bo", "al", "cy"],
        "id": [1, 2, 3, 4, 5],
        "parent": [None, 1, 2, 3, 1],
    },
)
ALL = np.ones(5, bool)


def linked(link, judged=ALL):
    graph = PostGraph.of(POSTS, judged, [link], "thread")
    return [graph.rows[near[near >= 0]].tolist() for near in graph.neighbours]


def test_each_link_reaches_the_right_posts():
    assert linked("parent") == [[], [0], [1], [2], [0]]
    assert linked("speakers_previous") == [[], [], [1], [0], []]
    assert linked("mentioned") == [[], [], [], [2], []]
    assert linked("replies") == [[1, 4], [2], [3], [], []]
    assert linked("next_turn") == [[1], [2], [3], [4], []]
    assert linked("recent_turns") == [[], [0], [1, 0], [2, 1, 0], [3, 2, 1, 0]]


def test_links_close_over_a_post_that_is_not_judged():
    judged = np.array(list(map(bool, TEXTS)))
    assert linked("parent", judged) == [[], [0], [1], [0]]
    assert linked("previous_turn", judged) == [[], [0], [1], [3]]
    assert linked("mentioned", judged) == [[], [], [1], []]
    assert linked("next_turn", judged) == [[1], [3], [4], []]


def test_chains_run_along_a_thread_or_each_speakers_turns():
    assert PostGraph.of(POSTS, ALL, [], "thread").lengths.tolist() == [5]
    by_speaker = PostGraph.of(POSTS, ALL, [], "speaker")
    assert (by_speaker.rows.tolist(), by_speaker.lengths.tolist()) == ([0, 3, 1, 2, 4], [2, 2, 1])


def test_around_gathers_only_what_the_hops_need():
    graph = PostGraph.of(POSTS, ALL, ["previous_turn"], "thread")
    members, neighbours, places = graph.around(np.array([4]), hops=2)
    assert (members.tolist(), neighbours.ravel().tolist()) == ([2, 3, 4], [-1, 0, 1])
    assert places.tolist() == [2]


def test_a_model_takes_only_the_links_that_its_data_has():
    posts = build_conversations(["a", "b"], {"thread": [1, 1], "time": [1, 2]})
    assert links_in(posts, whole_thread=False, walks=False) == ["previous_turn"]
    assert links_in(posts, whole_thread=True, walks=True) == ["recent_turns", "coming_turns"]
