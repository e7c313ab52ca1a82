import itertools
import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emolens
from emolens.errors import InputError, ModelError
from emolens.runtime.engine import onnxruntime
from emolens.runtime.graph import Graph
from emolens.runtime.half_precision import half_precision
from emolens.text.cells import MAX_CHARACTERS, as_text
from emolens.text.normalise import PIECE

WORDS = ["well", "okay", "furious", "love", "the", "parcel", "not", "😭", "!", "soooo", "Rhubarbs."]
SENTENCES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=90).map(" ".join)
MIXED = ["ok", "What a day. " * 80, "I love it", "", "so very tired of waiting", "fine " * 20]


@pytest.fixture(scope="module", params=["default", "fast"])
def model(request):
    return emolens.load(request.param)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(emolens.load("fast").folder, tmp_path / "copy")


def test_one_text_gives_one_prediction_and_an_iterable_gives_a_list(model):
    one = model.predict("yay")
    for texts in (
        ["yay"],
        ("yay",),
        pd.Series(["yay"], index=[7]),
        iter(["yay"]),
        np.array(["yay"]),
    ):
        assert model.predict(texts) == [one]
    assert model.predict([]) == []
    assert model.scores([]).shape == (0, 7)
    assert list(one.scores) == model.labels == list(model.thresholds)
    assert one.confidence == one.scores[one.label]
    assert one.to_dict().keys() == model.predict("").to_dict().keys()


def test_a_table_is_not_taken_for_its_column_names(model):
    with pytest.raises(InputError, match="predict_table"):
        model.predict(pd.DataFrame({"text": ["yay"]}))


def test_every_cell_gets_a_result(model):
    cells = ["great", float("nan"), None, "", "  ", "a" * (MAX_CHARACTERS + 1), "Мне очень грустно"]
    predictions = model.predict(cells)
    statuses = ["ok", *["empty"] * 4, "too_long", "unsupported_language"]
    assert [p.status for p in predictions] == statuses
    assert [(p.label, p.confidence, p.labels) for p in predictions[1:]] == [(None, None, [])] * 6
    scores = model.scores(cells)
    assert scores.dtype == np.float32
    assert np.isnan(scores).all(axis=1).tolist() == [False] + [True] * 6
    assert model.predict(1.0) == model.predict("1.0")


def test_the_language_check_can_be_turned_off():
    assert emolens.load("fast", language="any").predict("Мне очень грустно").status == "ok"


@given(st.lists(SENTENCES, min_size=2, max_size=12))
def test_scores_do_not_depend_on_the_batch(model, texts):
    alone = np.vstack([model.scores([text]) for text in texts])
    np.testing.assert_allclose(model.scores(texts * 3)[: len(texts)], alone, atol=1e-5)


@given(st.text(st.characters(codec=None), max_size=300))
def test_any_string_gets_a_consistent_prediction(model, text):
    prediction = model.predict(text)
    assert (prediction.status == "ok") == (prediction.label in prediction.labels)
    assert prediction.labels == ["neutral"] or "neutral" not in prediction.labels
    cleaned = as_text(text)
    assert [len(model.featuriser.offsets(cleaned))] == model.featuriser.encode([cleaned]).lengths


@given(st.from_regex(r"(so|The|GOOD|xD|XD|A|www|gooood|Zzyzx)[.,!?]{0,2}", fullmatch=True))
def test_the_featurisers_short_cut_changes_no_token(model, chunk):
    featuriser = model.featuriser
    by_pattern = b"".join(map(featuriser._encode_piece, PIECE.finditer(chunk)))
    assert featuriser.encode([chunk]).tokens["ids"][1:-1].tobytes() == by_pattern


def test_threads_share_a_model(model):
    expected = emolens.load(model.source, threads=1).predict(MIXED * 5)
    with ThreadPoolExecutor(8) as pool:
        for predictions in pool.map(model.predict, [MIXED * 5] * 16):
            assert [p.labels for p in predictions] == [p.labels for p in expected]
            for got, wanted in zip(predictions, expected, strict=True):
                assert got.scores == pytest.approx(wanted.scores, abs=1e-5)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_use_its_parents_model(model):
    expected = model.predict(MIXED)
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(model.predict(MIXED)), daemon=True)
    child.start()
    assert queue.get(timeout=60) == expected


def test_a_model_pickles_as_its_name_and_options():
    model = emolens.load("fast", label_set="fine", threads=1)
    assert len(pickle.dumps(model)) < 400
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(model.predict, [MIXED]).get(60) == model.predict(MIXED)


def test_stream_reads_only_a_little_ahead(model):
    counter = itertools.count()
    first = next(model.stream(f"text {number}" for number in counter))
    assert first.status == "ok"
    assert next(counter) < 10_000


def test_predicting_needs_no_network_and_no_training_library():
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
import emolens
emolens.load().predict(["hello there", "Das ist nicht mein Paket"])
print([n for n in ("torch", "transformers", "sklearn", "pandas", "onnx") if n in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_onnx_runtimes_telemetry_is_off(tmp_path):
    """With it on, ONNX Runtime stores a device id and a queue of events in the home folder."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    script = "import emolens; emolens.load('fast').predict('hi')"
    subprocess.run(
        [sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_set": "coarse"}, "basic, fine"),
        ({"threads": 0}, "one thread or more"),
        ({"device": "tpu"}, "'cpu' or 'cuda'"),
        ({"language": "de"}, "'auto' or 'any'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        emolens.load("fast", **options)


def test_a_missing_or_newer_folder_is_refused(copy):
    with pytest.raises(ModelError, match="does not exist"):
        emolens.load(copy / "nothing")
    (copy / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match=r"format version 99.*Upgrade"):
        emolens.load(copy)


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json"])
@pytest.mark.parametrize("damage", ["cut", "empty", "gone"])
def test_a_broken_folder_is_a_model_error(copy, name, damage):
    path = copy / name
    path.write_bytes(path.read_bytes()[: 300 if damage == "cut" else 0])
    if damage == "gone":
        path.unlink()
    with pytest.raises(ModelError, match="copy"):
        emolens.load(copy).predict("hello")


def test_a_graph_replaced_after_loading_is_not_run_with_the_old_manifest(copy):
    model = emolens.load(copy)
    shutil.copyfile(emolens.load().folder / "model.onnx", copy / "model.onnx")
    with pytest.raises(ModelError, match="has changed"):
        model.predict("hello")


def test_a_manifest_that_does_not_fit_its_graph_is_a_model_error(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["label_sets"]["basic"]["columns"][0] = 500
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="outputs"):
        emolens.load(copy).predict("hello")


def test_cuda_fails_clearly_where_there_is_none():
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this machine has the CUDA provider")
    with pytest.raises(ModelError, match="no CUDA provider"):
        emolens.load(device="cuda")


def test_a_failure_on_the_gpu_does_not_blame_the_folder(model):
    graph = Graph(model.folder / "model.onnx")
    assert graph.outputs == ["logits"]  # opens it, on the CPU
    graph.device = "cuda"
    with pytest.raises(ModelError, match=r"GPU could not run the model .*ids"):
        graph.run({"ids": np.zeros(3, np.int32)}, ["logits"])


def test_the_half_precision_graph_agrees_with_the_stored_one(model, tmp_path):
    half = half_precision(model.folder / "model.onnx")
    assert not {"MatMulIntegerToFloat", "QuantizeLinear", "Conv"} & {
        node.op_type for node in half.graph.node
    }
    (tmp_path / "half.onnx").write_bytes(half.SerializeToString())
    on_half = emolens.load(model.source)
    on_half.graph = Graph(tmp_path / "half.onnx")
    np.testing.assert_allclose(on_half.scores(MIXED), model.scores(MIXED), atol=0.03)
