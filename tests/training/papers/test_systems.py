"""Every architecture, from labelled rows to a folder that predicts without PyTorch."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

import emolens
from emolens.errors import InputError
from emolens.training.config import TrainConfig
from emolens.training.examples import padded
from emolens.training.pipeline import prepare
from emolens.training.reading import read_splits

SMALL = {"embedding": 32, "units": 16}
SETTINGS = {
    "esa": {"threshold": 2.5},
    "hybrid": {"units": 16},
    "bigru-attention": SMALL,
    "cbiga": SMALL,
    "recurrent": SMALL,
}
CLEANING = ["esa", "bigru-attention", "cbiga", "recurrent"]  # hybrid reads texts as they stand
VARIANTS = [
    *((name, {}) for name in SETTINGS),
    ("esa", {"gate": False, "attention": False}),
    *(("hybrid", {"layers": layers}) for layers in (["cnn"], ["gru"], [])),
    ("bigru-attention", {"tfidf": False, "attention": False}),
    ("cbiga", dict.fromkeys(["cdw", "tags", "convolution", "attention", "freeze"], False)),
    ("recurrent", {"cell": "gru", "bidirectional": True, "convolution": True}),
]
TEXTS = [
    "happy",
    "We were furious after that dinner, and gloomy about the film",
    "of the",
    "so livid",
]


@pytest.fixture(scope="module")
def configured(tiny_hub_model):
    encoder = {"encoder": str(tiny_hub_model("roberta"))}

    def config(name, **changes):
        settings = SETTINGS[name] | (encoder if name in ("esa", "hybrid") else {}) | changes
        schedule = {"epochs": 8, "learning_rate": 5e-3, "head_learning_rate": 2e-3}
        return TrainConfig(architecture=name, settings=settings, schedule=schedule)

    return config


@pytest.fixture(scope="module")
def splits(cue_file):
    return read_splits(cue_file, TrainConfig())


@pytest.fixture(scope="module")
def trained(configured, cue_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("systems")
    return {
        name: emolens.train(cue_file, folder / name, config=configured(name).model_dump())
        for name in SETTINGS
    }


@pytest.mark.parametrize(("name", "changes"), VARIANTS)
def test_padding_changes_no_logit_in_pytorch_or_the_graph(
    name, changes, configured, splits, tmp_path
):
    architecture, model, job = prepare(splits, configured(name, **changes))
    features, cpu = model.featuriser.encode(TEXTS), torch.device("cpu")
    network = model.network.eval()
    with torch.no_grad():
        together = network(**padded(features, np.arange(len(TEXTS)), cpu))["logits"]
        for row in range(len(TEXTS)):
            alone = padded(features, np.array([row]), cpu) | {"mask": None}
            np.testing.assert_allclose(network(**alone)["logits"][0], together[row], atol=1e-5)
    architecture.write(tmp_path / "model", replace(model, precision="float32"), job)
    np.testing.assert_allclose(emolens.load(tmp_path / "model").logits(TEXTS), together, atol=1e-4)


@pytest.mark.parametrize("name", SETTINGS)
def test_learns_and_ignores_batch_mates(name, trained):
    assert trained[name].evaluation.accuracy > 0.9
    model = trained[name].model
    texts = [*TEXTS, "sorrowful", "thrilled " * 300]
    alone = np.vstack([model.scores([text]) for text in texts])
    np.testing.assert_allclose(model.scores(texts), alone, atol=1e-4, equal_nan=False)


@pytest.mark.parametrize("name", CLEANING)
def test_a_text_that_cleaning_erases_gets_scores(name, trained):
    erased = ["@sam https://example.com", "...", "%$ &"]
    scores = trained[name].model.scores(erased)
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(scores, scores[[0, 0, 0]], atol=1e-6)


@pytest.mark.parametrize("name", CLEANING)
def test_nothing_is_fitted_on_held_out_rows(name, configured, splits):
    def marked(rows):
        return replace(
            rows, texts=[f"zebra zebra {text}" for text in rows.texts], targets=~rows.targets
        )

    other = replace(splits, validation=marked(splits.validation), test=marked(splits.test))
    first, second = (prepare(each, configured(name))[1] for each in (splits, other))
    probes = [*TEXTS, "a zebra was angry about the train"]
    np.testing.assert_equal(*(model.featuriser.encode(probes).tokens for model in (first, second)))
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())


def test_the_gate_counts_rows_before_oversampling(configured, splits):
    rare = splits.training.take(
        ~splits.training.targets[:, 0] | (np.arange(len(splits.training)) < 30)
    )
    _, model, job = prepare(replace(splits, training=rare), configured("esa"))
    assert model.featuriser.gate.documents == len(rare) < job.repeats().sum()


def test_prediction_needs_no_pytorch_or_gensim(trained):
    code = """import sys, emolens
for path in sys.argv[1:]:
    print(emolens.load(path).predict("We were furious after that film").label)
assert not {"torch", "gensim"} & set(sys.modules)"""
    folders = [result.model.folder for result in trained.values()]
    done = subprocess.run(
        [sys.executable, "-c", code, *folders], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["anger"] * len(folders)


def test_explain_shows_esa_attention_on_the_words_that_pass_the_gate(trained):
    (heatmap,) = trained["esa"].model.explain("@sam The zebra left us all livid, tbh").attention
    assert [token.text for token in heatmap.tokens] == ["", "zebra", "livid", "tbh", ""]
    np.testing.assert_allclose(np.sum(heatmap.weights, axis=1), 1, atol=1e-5)


def test_esa_in_half_precision(configured, splits, tmp_path):
    architecture, model, job = prepare(splits, configured("esa"))
    for precision in ("float32", "float16"):
        written = architecture.write(tmp_path / precision, replace(model, precision=precision), job)
        assert written.precision == precision
    full, half = (emolens.load(tmp_path / name) for name in ("float32", "float16"))
    weights = onnx.load(half.graph.path).graph.initializer
    # Small tensors are not worth rounding.
    large = {tensor.data_type for tensor in weights if np.prod(tensor.dims) >= 8192}
    assert large == {onnx.TensorProto.FLOAT16}
    np.testing.assert_allclose(half.scores(TEXTS), full.scores(TEXTS), atol=1e-2)


def test_supplied_vectors_reach_words_that_training_lacks(configured, splits, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\nhappy 1 0\njubilant 1 0\nangry 0 1\ngloomy -1 -1\n")
    architecture, model, _ = prepare(splits, configured("cbiga", vectors=path))
    ids = model.featuriser.encode(["happy jubilant angry parcel"]).tokens["ids"]
    happy, jubilant, angry, parcel = model.network.words.weight[ids].numpy()
    np.testing.assert_allclose(happy, jubilant, atol=1e-6)
    assert not np.allclose(happy, angry) and not parcel.any()
    assert architecture.model_dump()["vectors"] == "vectors.txt"  # the card shows no folders


@pytest.mark.parametrize("contents", [None, "", "happy 1 0\nangry 0 1\n", "3 2\nhappy 1 0\n"])
def test_unreadable_vectors_are_refused(contents, configured, splits, tmp_path):
    path = tmp_path / "vectors.txt"
    if contents is not None:
        path.write_text(contents)
    with pytest.raises(InputError, match="word2vec's format"):
        prepare(splits, configured("cbiga", vectors=path))


def test_cbiga_refuses_texts_that_its_cleaning_erases(configured, splits):
    texts = [f"本当に悲しい {row}" for row in range(len(splits.training))]
    with pytest.raises(InputError, match="English"):
        prepare(
            replace(splits, training=replace(splits.training, texts=texts)), configured("cbiga")
        )


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [("bert", {}), ("distilbert", {"hidden_dim": 64}), ("albert", {"embedding_size": 32})],
)
def test_the_gate_works_on_the_papers_other_encoders(
    kind, sizes, tiny_hub_model, configured, splits, tmp_path
):
    config = configured("esa", encoder=str(tiny_hub_model(kind, **sizes)))
    architecture, model, job = prepare(splits, config)
    architecture.write(tmp_path / "model", replace(model, precision="float32"), job)
    graph = emolens.load(tmp_path / "model").graph
    inputs = model.featuriser.encode(TEXTS[1:2]).stack(np.array([0]), 4)
    gated, ungated = (
        graph.run(inputs | {"gate": gate}, ["logits"])[0]
        for gate in (inputs["gate"], np.ones_like(inputs["gate"]))
    )
    assert np.abs(gated - ungated).max() > 1e-4
