import pytest
from huggingface_hub import InferenceClient, constants

from emolens.serving.access import Access


def ranked(model, text):
    scores = model.predict(text).scores
    return [
        {"score": pytest.approx(scores[label], abs=1e-4), "label": label}
        for label in sorted(scores, key=scores.get, reverse=True)
    ]


@pytest.mark.parametrize("path", ["/predict", "/"])
def test_each_shape_of_inputs_gets_its_shape_of_reply(api, model, path):
    def reply(inputs):
        body = {"inputs": inputs, "truncate": None, "truncation_direction": "Right"}
        return api.post(path, json=body).json()

    assert reply("I love it") == reply(["I love it"]) == ranked(model, "I love it")
    assert reply(["Oh.", "I hate it"]) == ranked(model, "Oh. I hate it")
    assert reply([["yay"]]) == [ranked(model, "yay")]
    assert reply([["yay"], ["so", "sad"]]) == [ranked(model, "yay"), ranked(model, "so sad")]


def test_raw_scores_are_logits(api, model):
    reply = api.post("/predict", json={"inputs": "I love it", "raw_scores": True}).json()
    expected = dict(zip(model.labels, model.logits(["I love it"])[0], strict=True))
    assert {item["label"]: item["score"] for item in reply} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("raw_scores", [False, True])
@pytest.mark.parametrize(
    ("inputs", "status", "kind"),
    [
        ([], 400, "Empty"),
        ("", 400, "Empty"),
        (["a", "b", "c"], 422, "Validation"),
        (["a", ["b"]], 422, "Validation"),
        ([[]], 422, "Validation"),
        (3, 422, "Validation"),
        ([["fine"], ["本当に悲しい"]], 422, "Validation"),
    ],
)
def test_errors_have_the_protocols_shape(api, inputs, status, kind, raw_scores):
    reply = api.post("/predict", json={"inputs": inputs, "raw_scores": raw_scores})
    assert (reply.status_code, reply.json()["error_type"]) == (status, kind)


@pytest.mark.parametrize("path", ["", "/predict"])
def test_hugging_faces_own_client_works_unchanged(serve, model, path, monkeypatch):
    # Offline, the client refuses even this test's own server, which is all that it talks to.
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    api = serve(model, access=Access(key="sesame"))
    client = InferenceClient(api.url + path, token="sesame")
    expected = ranked(model, "I love it")

    found = client.text_classification("I love it")
    assert [{"score": item.score, "label": item.label} for item in found] == expected
    assert client.text_classification("I love it", top_k=2) == found[:2]
    with pytest.raises(Exception, match="422"):
        client.text_classification("I love it", function_to_apply="softmax")
