import pytest

from emolens.errors import InputError
from emolens.tables import detect_text_column, find_column

PROSE = ["The parcel came a week late", "I love this little kettle"]
WORDS = ["Good", "Bad"]


def test_a_name_wins_over_a_near_name_and_a_position():
    assert find_column(["Text", "text"], "text") == 1
    assert find_column(["id", " Review  Text "], "review_text") == 1
    assert find_column(["2", "b"], "2") == 0
    assert find_column(["a", "b"], "2") == find_column(["a", "b"], 2) == 1


@pytest.mark.parametrize("wanted", ["body", "0", "3"])
def test_an_unknown_column_lists_the_real_ones(wanted):
    with pytest.raises(InputError, match="'id', 'review'"):
        find_column(["id", "review"], wanted)


def test_a_repeated_name_asks_for_a_position():
    with pytest.raises(InputError, match="1 or 3"):
        find_column(["text", "id", "text"], "text")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"title": PROSE, "reviewText": PROSE}, "reviewText"),
        ({"parent_content": PROSE, "content": PROSE}, "content"),
        ({"comments": [3, 4], "Meinung": PROSE}, "Meinung"),
        ({"a": ["Mon May 11 03:17:40 UTC 2009"] * 2, "b": PROSE}, "b"),
        ({"a": [1, 2], "b": ["今天真的非常难过", "我很喜欢这个"]}, "b"),
        ({"id": [1, 2], "review": WORDS}, "review"),
        ({"product": WORDS, "comment": [None, float("nan")]}, "comment"),
        ({"subject": PROSE, "description": PROSE}, "description"),
        ({"product": WORDS, "description": PROSE}, "description"),
    ],
)
def test_the_obvious_text_column_is_found(table, expected):
    assert list(table)[detect_text_column(list(table), list(table.values()))] == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": [1, 2], "liked": PROSE, "disliked": PROSE}, ": 'liked', 'disliked'"),
        ({"review": PROSE, "response": PROSE}, ": 'review', 'response'"),
        ({"company": PROSE, "description": PROSE}, ": 'company', 'description'"),
        ({"feedback": WORDS, "why": PROSE}, ": 'feedback', 'why'"),
        ({"id": [1, 2], "product": ["Kettle", "Steam iron"]}, "none of 'id', 'product'"),
    ],
)
def test_doubt_about_the_text_column_lists_the_candidates(table, message):
    with pytest.raises(InputError, match=message):
        detect_text_column(list(table), list(table.values()))
