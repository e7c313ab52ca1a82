"""What users may expect of the bundled models on awkward input."""

import pytest

import emolens

DETAILS = [
    "The parcel left the depot on Monday morning.",
    "It was scanned at the regional hub at 9:40.",
    "The driver has a route of forty stops.",
    "The order holds two boxes and a printed invoice.",
    "Delivery is to the side entrance of the building.",
    "The tracking number is on the second page.",
]


@pytest.fixture(scope="module", params=["default", "fast"])
def model(request):
    return emolens.load(request.param)


def plain(sentences):
    return " ".join(DETAILS[index % len(DETAILS)] for index in range(sentences))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("so happy \ud83d", "joy"),
        ("so\x00 happy", "joy"),
        ("awful service!!😡", "anger"),
        ("awful service!! 😡", "anger"),
        ("thanks so much 💓💓💓", "joy"),
        ("couldn't be happier", "joy"),
        ("couldn't be happier.", "joy"),
        ("couldn’t be happier", "joy"),
        ("The meeting is at three.", "neutral"),
        ("Put it on the shelf", "neutral"),
    ],
)
def test_labels(model, text, label):
    assert model.predict(text).label == label


def test_negation(model):
    assert "joy" not in model.predict("I am not glad you came").labels


@pytest.mark.parametrize(
    "text", ["so done " + "🫠" * 270, "😂😭" * 5000, "a" * 100_000, "." * 100_000], ids=len
)
def test_floods_get_a_prediction(model, text):
    assert model.predict(text).status == "ok"


@pytest.mark.parametrize("sentences", [3, 70, 700])
def test_a_feeling_shows_in_a_long_text_that_is_otherwise_neutral(model, sentences):
    assert model.predict(plain(sentences)).labels == ["neutral"]
    assert "anger" in model.predict(f"{plain(sentences)} I am absolutely furious.").labels


@pytest.mark.parametrize("text", ["Estoy furiosa contigo, nunca me escuchas", "本当に悲しい"])
def test_other_languages_are_not_guessed_at(model, text):
    assert model.predict(text).status == "unsupported_language"


def test_both_label_sets(model):
    assert model.labels == ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
    fine = emolens.load(model.source, label_set="fine")
    assert len(fine.labels) == 28
    assert fine.predict("Thank you so much for your help").label == "gratitude"
