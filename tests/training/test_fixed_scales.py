import numpy as np
import onnx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from emolens.runtime.features import Features
from emolens.runtime.graph import Graph
from emolens.runtime.half_precision import half_precision
from emolens.training.classifier import Classifier
from emolens.training.encoders.transformer import TransformerShape
from emolens.training.examples import run_network
from emolens.training.export.graph import export_network
from emolens.training.export.integers import Scale
from emolens.training.export.weights import read_weights

WORDS, RARE, LENGTH, LAYERS = 50, 49, 12, 4
SHAPE = TransformerShape(
    vocabulary=WORDS, width=128, positions=16, layers=1, heads=4, head_width=32, feed_forward=128
)


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = Classifier(SHAPE.build(), 5).eval()
    torch.nn.init.zeros_(network.output.bias)
    return network


def texts(count, seed=0):
    ids = np.random.default_rng(seed).integers(RARE, size=count * LENGTH, dtype=np.int32)
    return Features(np.full(count, LENGTH), {"ids": ids})


def scaled_by_token(path):
    return [node.op_type for node in onnx.load(path).graph.node].count("Abs")


def error(network, path, features):
    rows = np.arange(len(features))
    expected = run_network(network, features, rows)
    [found] = Graph(path).start(features, rows, ["logits"])()
    return np.abs(found - expected).mean() / expected.std()


@given(st.floats(-1e3, 1e3), st.floats(0, 1e3))
def test_a_scale_holds_its_range_and_zero(low, width):
    step, zero = Scale.between(low, low + width)
    assert all(-1 < value / step + zero < 256 for value in (low, 0, low + width))


@pytest.mark.parametrize(("count", "by_token"), [(200, 0), (20, LAYERS)])
def test_scales_are_fixed_only_from_enough_texts(network, tmp_path, count, by_token):
    path = tmp_path / "model.onnx"
    assert export_network(network, texts(count), path, "int8") == "int8"
    assert scaled_by_token(path) == by_token
    assert error(network, path, texts(50, seed=1)) < 0.03


def add_outlier(network, size):
    """The rare word now sets one feed-forward unit to about `size`, and no other word does."""
    encoder, [layer] = network.encoder, network.encoder.layers
    with torch.no_grad():
        encoder.words.weight[:, 0] = encoder.positions.weight[:, 0] = 0
        encoder.words.weight[RARE, 0] = 1000
        layer.expand.weight[0] = 0
        layer.expand.weight[0, 0], layer.expand.bias[0] = size / 6, -size / 1.2


def with_rare_word(places):
    features = texts(200)
    features.tokens["ids"].reshape(-1, LENGTH)[places] = RARE
    return features


@pytest.mark.parametrize(("size", "by_token"), [(15, 0), (300, 1)])
def test_an_outlier_is_damped_or_else_its_layer_is_scaled_by_token(
    network, tmp_path, size, by_token
):
    add_outlier(network, size)
    features, path = with_rare_word(np.s_[:1, 0]), tmp_path / "model.onnx"
    assert export_network(network, features, path, "int8") == "int8"
    assert scaled_by_token(path) == by_token
    assert error(network, path, features) < 0.03


def test_damped_weights_read_back_and_run_in_half_precision(network, tmp_path):
    add_outlier(network, 15)
    path, half = tmp_path / "model.onnx", tmp_path / "half.onnx"
    export_network(network, with_rare_word(np.s_[:1, 0]), path, "int8")
    weights, name = read_weights(path), "encoder.layers.0.contract.weight"
    assert weights[f"{name}.damping"][0] < 0.5
    np.testing.assert_allclose(weights[name], network.state_dict()[name], atol=0.005)
    onnx.save(half_precision(path), half)
    assert error(network, half, texts(50, seed=1)) < 0.03


def test_scales_that_would_clip_other_texts_are_given_up(network, tmp_path):
    add_outlier(network, 30)
    features = with_rare_word(np.s_[1::2, :4])  # only in the texts that set no scale
    path = tmp_path / "model.onnx"
    assert export_network(network, features, path, "int8") == "int8"
    assert scaled_by_token(path) == LAYERS
