import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import emolens
from emolens.runtime.graph import Graph
from emolens.serving.limits import Limits

# A long text is read sentence by sentence, so its sentences must be long too.
LONG = ("the queue barely moved, " * 7 + "all day. ") * 150


def wait_until_held(api, lane, count):
    deadline = time.monotonic() + 30
    while f'emolens_queue_requests{{lane="{lane}"}} {count}.0' not in api.get("/metrics").text:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def predict(api, text):
    return api.post("/v1/predict", json={"text": text})


def test_waiting_requests_share_a_batch_and_a_full_queue_answers_429(serve, model, monkeypatch):
    api = serve(model, limits=Limits(max_queue=12))
    texts = [f"I am {'so ' * n}{'happy' if n % 2 else 'sad'}" for n in range(12)]
    expected = model.predict(texts)
    release, batches, stream = threading.Event(), [], emolens.Model.stream

    def held_stream(self, batch):
        batches.append(len(batch))
        release.wait(30)
        return stream(self, batch)

    monkeypatch.setattr(emolens.Model, "stream", held_stream)
    with ThreadPoolExecutor(len(texts)) as clients:
        replies = []
        for count, text in enumerate(texts, 1):
            replies.append(clients.submit(predict, api, text))
            wait_until_held(api, "short", count)
        refused = predict(api, "one too many")
        release.set()

    assert (refused.status_code, refused.json()["error_type"]) == (429, "Overloaded")
    assert refused.headers["retry-after"] == "1"
    assert batches == [1, 1, 10]  # the first two started at once, without waiting for company
    for reply, own in zip(replies, expected, strict=True):
        assert reply.result().json()["scores"] == pytest.approx(own.scores, abs=1e-4)
    assert predict(api, "room again").status_code == 200


def test_long_requests_do_not_stall_short_ones(serve, model, monkeypatch):
    api = serve(model)
    holding, release, run = threading.Event(), threading.Event(), Graph.run

    def run_held_unless_short(self, inputs, outputs):
        if inputs["ids"].shape[1] > 30:
            holding.set()
            release.wait(60)
        return run(self, inputs, outputs)

    monkeypatch.setattr(Graph, "run", run_held_unless_short)
    with ThreadPoolExecutor(3) as clients:
        long_ones = [clients.submit(predict, api, LONG) for _ in range(3)]
        wait_until_held(api, "long", 3)
        try:
            assert holding.wait(30)
            assert api.post("/v1/predict", json={"texts": ["so happy"] * 50}).status_code == 200
            assert api.post("/v1/explain", json={"text": "I am not happy"}).status_code == 200
            assert not any(request.done() for request in long_ones)
        finally:
            release.set()
    assert [request.result().status_code for request in long_ones] == [200] * 3


def test_sigterm_finishes_what_was_accepted_and_no_text_is_logged(command):
    process, url = command()
    words = {"text": "my secret wish is that it ends " * 150}
    with httpx.Client(base_url=url, timeout=120) as api, ThreadPoolExecutor(6) as clients:
        api.get("/secret?text=secret")
        api.post("/v1/predict", content="secret")
        accepted = [clients.submit(api.post, "/v1/explain", json=words) for _ in range(6)]
        wait_until_held(api, "long", 6)
        process.send_signal(signal.SIGTERM)
        assert [len(reply.result().json()["words"]) for reply in accepted] == [1050] * 6
    assert process.wait(30) == -signal.SIGTERM
    assert process.stdout.read() == ""
