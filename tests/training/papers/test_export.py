"""The int8 graphs of the word-level systems, at sizes at which export rewrites them."""

import numpy as np
import onnx
import pytest
import torch

from emolens.runtime.cuda import OPTIMISATION
from emolens.runtime.engine import onnxruntime
from emolens.runtime.features import Features
from emolens.runtime.graph import Graph
from emolens.runtime.half_precision import half_precision
from emolens.training.architectures.bigru_attention import BiGruAttention, BiGruNetwork
from emolens.training.architectures.cbiga import Cbiga, CbigaNetwork
from emolens.training.classifier import Classifier
from emolens.training.encoders.recurrent import RecurrentEncoder
from emolens.training.examples import run_network
from emolens.training.export.graph import export_network

WORDS, LABELS = 300, 6
LENGTHS = np.array([1, 2, 64, 64, *[3] * 5, *[11] * 37])
ROWS = np.arange(len(LENGTHS))


def baseline(cell, **settings):
    return Classifier(RecurrentEncoder(WORDS, cell, **settings), LABELS)


def cbiga(**settings):
    return CbigaNetwork(torch.randn(WORDS, 100).numpy(), LABELS, Cbiga(**settings))


# The network, what it reads besides ids, and its loops: one for each direction, if any.
NETWORKS = {
    "lstm": (lambda: baseline("lstm"), [], 1),
    "gru": (lambda: baseline("gru", embedding=48, units=64), [], 1),
    "cnn-lstm": (lambda: baseline("lstm", convolution=True), [], 1),
    "narrow lstm": (lambda: baseline("lstm", units=32), [], 0),
    "bilstm": (lambda: baseline("lstm", bidirectional=True), [], 2),
    "bigru-attention": (lambda: BiGruNetwork(WORDS, LABELS, BiGruAttention()), ["weights"], 2),
    "cbiga": (cbiga, ["weights", "tags"], 2),
    "cbiga without convolution": (lambda: cbiga(convolution=False), ["weights", "tags"], 2),
}


@pytest.fixture(scope="module", params=NETWORKS)
def exported(request, tmp_path_factory):
    build, extra, loops = NETWORKS[request.param]
    torch.manual_seed(0)
    network = build()
    for name, weight in network.named_parameters():
        if name.endswith("words.weight"):
            torch.nn.init.normal_(weight)  # so that the words, and not the biases, set the logits
    torch.nn.init.zeros_(network.output.bias)
    random, size = np.random.default_rng(0), LENGTHS.sum()
    tokens = {
        "ids": random.integers(WORDS, size=size, dtype=np.int32),
        "weights": random.uniform(0, 3, size).astype(np.float32),
        "tags": random.integers(20, size=size, dtype=np.int32),
    }
    features = Features(LENGTHS, {name: tokens[name] for name in ["ids", *extra]})
    path = tmp_path_factory.mktemp("export") / "model.onnx"
    assert export_network(network, features, path, "int8") == "int8"
    assert operators(onnx.load(path).graph).count("Scan") == loops
    return path, features, run_network(network, features, ROWS)


def operators(graph):
    bodies = [each.g for node in graph.node for each in node.attribute if each.HasField("g")]
    return [node.op_type for part in [graph, *bodies] for node in part.node]


def logits(path, features):
    return Graph(path).start(features, ROWS, ["logits"])()[0]


def test_the_graph_agrees_with_pytorch(exported):
    path, features, expected = exported
    assert np.abs(logits(path, features) - expected).mean() < 0.03 * expected.std()


def test_batch_mates_change_no_logit(exported):
    path, features, _ = exported
    graph = Graph(path)
    alone = [graph.start(features, ROWS[[row]], ["logits"])()[0] for row in ROWS]
    np.testing.assert_allclose(logits(path, features), np.vstack(alone), atol=1e-5)


def test_the_half_precision_graph_has_no_integer_products(exported):
    path, features, expected = exported
    half = half_precision(path)
    assert not {"MatMulIntegerToFloat", "QuantizeLinear"} & set(operators(half.graph))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = OPTIMISATION
    session = onnxruntime.InferenceSession(half.SerializeToString(), options)
    rows = np.flatnonzero(LENGTHS == 11)
    [found] = session.run(["logits"], features.stack(rows, 11))
    assert np.abs(found - expected[rows]).mean() < 0.03 * expected.std()
