import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emolens

OPENINGS = {"glad": "what a lovely day", "cross": "this is so awful"}
REPLY = "same as before"
CONTEXT = {"thread": ["t", "t"], "author": ["a", "a"], "time": [1, 2]}


@pytest.fixture(scope="module")
def talker(tmp_path_factory, write_rows):
    """A conversation model for which only the opening can label the reply."""
    chance, rows = random.Random(0), []
    for thread in range(120):
        mood = chance.choice(list(OPENINGS))
        for turn, words in enumerate([OPENINGS[mood], REPLY]):
            rows.append((f"t{thread}", "a", turn, f"{words} {chance.randrange(10**6)}", mood))
    folder = tmp_path_factory.mktemp("talker")
    data = write_rows(folder / "talk.csv", rows, ("thread", "author", "time", "text", "label"))
    config = {
        "settings": {"encoder": "lstm", "width": 16, "dropout": 0.0},
        "schedule": {
            "epochs": 5,
            "batch_size": 32,
            "learning_rate": 5e-3,
            "head_learning_rate": 3e-2,
        },
    }
    return emolens.train(data, folder / "model", architecture="rgc", config=config).model


def test_each_request_is_read_in_its_own_context_and_no_other(serve, talker):
    api = serve(talker)
    assert api.get("/info").json()["takes_context"]

    def reply_after(mood):
        body = (
            {"texts": [OPENINGS[mood], REPLY], "context": CONTEXT} if mood else {"texts": [REPLY]}
        )
        return api.post("/v1/predict", json=body).json()[-1]

    expected = {
        mood: talker.results([opening, REPLY], context=CONTEXT).predictions()[1]
        for mood, opening in OPENINGS.items()
    }
    assert [prediction.label for prediction in expected.values()] == list(OPENINGS)
    expected[None] = talker.predict(REPLY)
    moods = list(expected) * 10
    with ThreadPoolExecutor(12) as clients:
        for mood, reply in zip(moods, clients.map(reply_after, moods), strict=True):
            assert reply["scores"] == pytest.approx(expected[mood].scores, abs=1e-4)


def test_words_are_weighed_in_context(serve, talker):
    earlier = [OPENINGS["cross"]]
    body = {"text": "lovely day", "earlier": earlier, "context": CONTEXT, "label": "glad"}
    reply = serve(talker).post("/v1/explain", json=body).json()
    whole, rest = (
        talker.results([*earlier, text], context=CONTEXT).predictions()[1].scores["glad"]
        for text in ("lovely day", "day")
    )
    assert reply["prediction"]["scores"]["glad"] == pytest.approx(whole, abs=1e-6)
    assert reply["words"][0]["weight"] == pytest.approx(whole - rest, abs=1e-6)


@pytest.mark.parametrize("text", ["lovely", "it is a 本当 day 悲し", "so is the гнев день"])
def test_a_post_left_blank_or_foreign_by_a_removed_word_still_has_weights(talker, text):
    explanation = talker.explain(text, earlier=[OPENINGS["cross"]], context=CONTEXT)
    assert explanation.words
    assert all(abs(word.weight) <= 1 for word in explanation.words)


def test_what_was_assumed_is_told_and_what_cannot_be_used_is_refused(serve, talker):
    api = serve(talker)
    unordered = {"thread": ["t", "t"]}
    notes = talker.results([REPLY] * 2, context=unordered).notes
    reply = api.post("/v1/predict", json={"texts": [REPLY] * 2, "context": unordered})
    assert json.loads(reply.headers["emolens-notes"]) == notes != []
    body = {"text": REPLY, "earlier": [REPLY]}
    assert api.post("/v1/explain", json=body | {"context": unordered}).json()["notes"] == notes
    assert "Expected context" in api.post("/v1/explain", json=body).json()["error"]
    short = api.post("/v1/predict", json={"texts": [REPLY] * 3, "context": CONTEXT})
    assert "for each of the 3 texts" in short.json()["error"]


def test_no_context_causes_a_5xx(serve, talker):
    api = serve(talker)
    odd = st.sampled_from(["\ud83d", "01/02/2024", "2024-13-45", "1e999", 10**30])
    cells = st.none() | st.text(max_size=5) | st.integers() | st.floats() | odd
    roles = st.sampled_from(["thread", "author", "time", "id", "parent"])

    @given(st.data(), st.lists(st.sampled_from([REPLY, "", "@a hi"]), max_size=3))
    def check(data, texts):
        columns = st.lists(cells, min_size=len(texts), max_size=len(texts))
        body = {"texts": texts, "context": data.draw(st.dictionaries(roles, columns))}
        assert api.post("/v1/predict", content=json.dumps(body)).status_code in (200, 422)

    check()


def test_a_time_too_large_for_a_float_is_refused(serve, talker):
    body = {"text": REPLY, "context": {"time": [10**400]}}
    assert serve(talker).post("/v1/predict", json=body).status_code == 422
