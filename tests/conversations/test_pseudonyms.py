import pytest

from emolens.conversations.trends.pseudonyms import Pseudonyms

PEOPLE = [
    "Jane Doe",
    "Jane Roe",
    "zork_9",
    "[ix|away]",
    "kim.park@example.com",
    "田中",
    "12",
    "the",
]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("@zork_9 and ZORK_9's dog", "@Person 1 and Person 1's dog"),
        ("hi @stranger, see u/other.one.", "hi @Person 1, see u/Person 2."),
        ("thanks...zork_9/@x", "thanks...Person 1/@Person 2"),
        ("ok.@stranger", "ok.@Person 1"),
        ("ask jane or Doe", "ask [name] or Person 1"),
        ("Jane Doe called", "Person 1 called"),
        ("ix|away: hello", "Person 1: hello"),
        ("write to a.b@example.org or Kim", "write to [email] or Person 1"),
        ("example.com/zork_9/posts", "example.com/Person 1/posts"),
        ("田中さんへ", "Person 1さんへ"),
        ("the 12 parcels", "the 12 parcels"),
    ],
)
def test_names_in_texts(text, masked):
    assert Pseudonyms(PEOPLE).text(text) == masked


def test_one_person_has_one_pseudonym():
    names = Pseudonyms(PEOPLE)
    assert [names.person("zork_9"), names.person("12")] == ["Person 1", "Person 2"]
    assert names.text("@12 @Zork_9") == "@Person 2 @Person 1"
    assert names.value("Zork_9") == "Person 1"
