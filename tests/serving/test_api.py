import json
import logging

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import emolens
from emolens.serving.limits import Limits
from emolens.serving.routes.inference import InferenceRequest
from emolens.serving.routes.native import PredictRequest

TEXTS = ["I am so happy today!", None, "  ", "本当に悲しい", "so\x00 happy \ud83d", "😂😭" * 3000]


def post(api, path, body):
    return api.post(path, content=json.dumps(body))  # in ASCII, which can spell half an emoji


def same_prediction(got, expected):
    expected = expected.to_dict()
    numbers = {name: pytest.approx(expected[name], abs=1e-4) for name in ("scores", "confidence")}
    return got == expected | numbers


def test_predict_gives_the_fields_that_python_does(api, model):
    many = post(api, "/v1/predict", {"texts": TEXTS}).json()
    for text, in_batch, expected in zip(TEXTS, many, model.predict(TEXTS), strict=True):
        assert same_prediction(in_batch, expected)
        assert same_prediction(post(api, "/v1/predict", {"text": text}).json(), expected)
    assert post(api, "/v1/predict", {"texts": []}).json() == []


@pytest.mark.parametrize("text", ["🎉 I am not happy. So sad \ud83d", "", "本当に悲しい"])
def test_explain_gives_the_fields_that_python_does(api, model, text):
    reply = post(api, "/v1/explain", {"text": text, "label": "joy"})
    assert reply.json() == model.explain(text, label="joy").to_dict()


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/predict", b"", 422, "Expected a JSON body"),
        ("/v1/predict", b'{"text": "caf\xe9"}', 422, "Expected a JSON body"),
        ("/v1/predict", b"[" * 100_000, 422, "Expected a JSON body"),
        ("/v1/predict", b"{}", 422, "one of text and texts"),
        ("/v1/predict", b'{"text": "a", "texts": ["b"]}', 422, "one of text and texts"),
        ("/v1/predict", b'{"txet": "a"}', 422, "txet"),
        ("/v1/predict", b'{"\\ud83d": "a"}', 422, "Expected a body such as"),
        ("/v1/predict", b'{"texts": "a"}', 422, "valid list"),
        ("/v1/explain", b'{"text": "a", "label": "glee"}', 422, "Choose from: anger"),
        ("/v1/predict", b'{"text": "a", "context": {"id": [1]}}', 422, "conversation model"),
        ("/v1/explain", b'{"text": "a", "earlier": ["b"]}', 422, "conversation model"),
        ("/v1/table/columns", b"a", 422, "suffix"),
        ("/nowhere", b"{}", 404, "/openapi.json"),
        ("/info", b"{}", 405, "/openapi.json"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_one_clear_error(api, path, body, status, words):
    reply = api.post(path, content=body)
    assert (reply.status_code, list(reply.json())) == (status, ["error", "error_type"])
    assert words in reply.json()["error"]


def test_stated_limits_are_enforced_before_the_work(serve, model, monkeypatch):
    limits = Limits(max_body_bytes=200, max_texts=2, max_characters=20, max_explain_characters=10)
    api = serve(model, limits=limits)
    assert api.get("/info").json()["limits"] == vars(limits)
    assert post(api, "/v1/predict", {"texts": ["a" * 20] * 2}).status_code == 200

    monkeypatch.setattr(emolens.Model, "status", None)  # any work would now be a 500
    assert post(api, "/v1/predict", {"text": "a" * 21}).status_code == 422
    assert post(api, "/v1/predict", {"texts": ["a"] * 3}).status_code == 422
    assert post(api, "/predict", {"inputs": [["a"]] * 3}).status_code == 422
    assert post(api, "/v1/explain", {"text": "a" * 11}).status_code == 422
    assert post(api, "/v1/predict", {"text": "a" * 200}).status_code == 413
    assert api.post("/v1/predict", content=iter([b" " * 150] * 2)).status_code == 413


@pytest.mark.parametrize(
    ("shape", "fields"),
    [(PredictRequest, {"texts": [1] * 1000}), (InferenceRequest, {"inputs": [[1] * 30] * 30})],
    ids=["native", "inference"],
)
def test_checking_a_list_stops_at_its_first_bad_item(shape, fields):
    with pytest.raises(ValidationError) as refused:
        shape.model_validate(fields)
    assert refused.value.error_count() <= 3


def test_a_failure_is_logged_without_the_text(serve, model, monkeypatch, caplog):
    def fail(self, text):
        raise RuntimeError(text)

    api = serve(model)
    with monkeypatch.context() as patch, caplog.at_level(logging.INFO):
        patch.setattr(emolens.Model, "status", fail)
        reply = post(api, "/v1/predict", {"text": "my secret"})
    assert reply.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "secret" not in caplog.text + reply.text
    assert post(api, "/v1/predict", {"text": "fine"}).status_code == 200


def test_info_and_metrics_describe_the_server(serve, model):
    api = serve(model)
    info = api.get("/info").json()
    assert (info["model"], info["labels"]) == ("fast", model.labels)
    post(api, "/v1/predict", {"texts": ["yay", "ugh"]})
    api.get("/my-secret")
    page = api.get("/metrics").text
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert values["emolens_request_seconds_count", "/v1/predict", "200"] == 1
    assert values["emolens_request_seconds_count", "other", "404"] == 1
    assert values["emolens_batch_texts_sum",] == 2
    assert values["emolens_queue_requests", "short"] == 0
    assert "secret" not in page


@pytest.mark.parametrize(
    "path", ["/", "/predict", "/v1/predict", "/v1/explain", "/v1/table/columns", "/v1/table/score"]
)
def test_generated_requests_get_described_answers_and_no_5xx(api, path):
    operation = schemathesis.openapi.from_url(f"{api.url}/openapi.json")[path]["POST"]
    cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]

    @given(st.one_of(cases))
    @settings(
        max_examples=30,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    def check(case):
        case.call_and_validate(checks=checks)

    check()
