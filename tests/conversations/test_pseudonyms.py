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
    "Mary-Jane O'Brien",
    "José Núñez",
    "priya_raman",
    "dark-night",
    "john_smith",
    "marylee",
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
        ("Mary-Jane's order", "Person 1's order"),
        ("it is O’Brien’s", "it is Person 1’s"),
        ("dark-night's dark night", "Person 1's dark night"),
        ("Jose Nunez said", "Person 1 said"),
        ("Priya Raman said", "Person 1 said"),
        ("Thanks John Smith, Mary Lee, Priya", "Thanks Person 1, Person 2, Person 3"),
        ("_Doe_ said", "Person 1 said"),
        ("mailto:zed.quo@example.org", "mailto:[email]"),
        ("?to=zed@example.org or d'arcy@example.org", "?to=[email] or [email]"),
        ("thanks...u/zed", "thanks...u/Person 1"),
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
