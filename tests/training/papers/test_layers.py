"""Each layer against its equations, worked by hand or spelled out step by step."""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from emolens.runtime.manifest import LabelSet
from emolens.training.architectures.bigru_attention import AdditiveAttention
from emolens.training.architectures.cbiga import LinearAttention
from emolens.training.architectures.esa import EmotionSpecificAttention
from emolens.training.architectures.hybrid import Transformer
from emolens.training.sequence_layers import Convolution, Recurrent
from emolens.training.tasks import Classification
from emolens.training.word_vectors import embedding_table


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def test_emotion_specific_attention():
    layer = EmotionSpecificAttention(width=2, positions=3)
    layer.query_key_value.weight[:] = torch.cat([torch.eye(2), torch.eye(2), 2 * torch.eye(2)])
    layer.positions[:] = torch.tensor([[0.5, 0], [0, 0.5], [9, 9]])
    layer.scale[:] = torch.tensor([1.0, 3.0])
    # X = E + P is the identity, so the scores are I / √2.
    states, weights = layer(torch.tensor([[[0.5, 0], [0, 0.5]]]), None)
    own = 1 / (1 + math.exp(-(2**-0.5)))
    other = 1 - own
    assert_close(weights[0], torch.tensor([[own, other], [other, own]]))
    assert_close(states[0], torch.tensor([[2 * own + 0.5, 6 * other], [2 * other, 6 * own + 0.5]]))


def test_additive_attention():
    layer = AdditiveAttention(2)
    layer.project.weight[:], layer.project.bias[:] = torch.eye(2), torch.tensor([0.0, 1.0])
    layer.score.weight[:] = torch.tensor([2.0, -1.0])
    states = torch.tensor([[[1.0, 0], [0, 1], [7, 7]]])
    # The scores are 2 tanh 1 − tanh 1 and −tanh 2; the third token is padding.
    first = 1 / (1 + math.exp(-math.tanh(2) - math.tanh(1)))
    pooled = layer(states, torch.tensor([[True, True, False]]))
    assert_close(pooled[0], torch.tensor([first, 1 - first]))


def test_linear_attention_equals_the_square_form():
    layer, states = LinearAttention(8), torch.randn(1, 5, 8)
    query, key = (
        (project(states)[0] @ layer.omega.T).clamp(min=0) + 0.001
        for project in (layer.query, layer.key)
    )
    square = query @ key.T
    expected = torch.linalg.inv(torch.diag(square.sum(1))) @ square @ layer.value(states)[0]
    assert_close(layer(states, None)[0], expected)


def test_bigru_reads_each_direction_from_the_texts_own_ends():
    layer, states = Recurrent("gru", 2, 3), torch.randn(1, 4, 2)

    def read(tokens, direction):
        names = ["weight_ih", "bias_ih", "weight_hh", "bias_hh"]
        w, b, u, c = (getattr(layer.cells, f"{name}_l0{direction}") for name in names)
        state, every = torch.zeros(3), []
        for token in tokens:
            given, held = (w @ token + b).chunk(3), (u @ state + c).chunk(3)
            reset, keep = (given[0] + held[0]).sigmoid(), (given[1] + held[1]).sigmoid()
            state = keep * state + (1 - keep) * (given[2] + reset * held[2]).tanh()
            every.append(state)
        return torch.stack(every)

    real = states[0, :3]
    expected = torch.cat([read(real, ""), read(real.flip(0), "_reverse").flip(0)], 1)
    assert_close(layer(states, torch.tensor([[True, True, True, False]]))[0, :3], expected)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("kernel", [1, 3, 4, 5])
@pytest.mark.parametrize("length", [1, 6])
def test_convolution_equals_pytorchs(kernel, length):
    layer, states = Convolution(2, 3, kernel), torch.randn(2, length, 2)
    filters = layer.filters.weight.view(3, kernel, 2).transpose(1, 2)
    expected = nn.functional.conv1d(states.mT, filters, layer.filters.bias, padding="same")
    assert_close(layer(states, None), expected.relu().mT)


def test_transformer_layer_equals_pytorchs():
    ours = Transformer(8).eval()
    theirs = nn.TransformerEncoderLayer(8, 4, 2048, batch_first=True, layer_norm_eps=1e-12).eval()
    attention = theirs.self_attn
    ours.query_key_value.weight[:] = attention.in_proj_weight
    ours.query_key_value.bias[:] = attention.in_proj_bias
    ours.merge, ours.expand, ours.contract = attention.out_proj, theirs.linear1, theirs.linear2
    states = torch.randn(2, 5, 8)
    assert_close(ours(states, None), theirs(states))


def test_loss_on_the_hybrid_papers_worked_example():
    labels = LabelSet.uncalibrated(list("abcd"), multi_label=False)
    logits = torch.tensor([[0.2, -0.5, 1.0, -1.5]])
    loss = Classification(None, None, [labels])._loss(logits, np.eye(4)[:1])
    assert loss.item() == pytest.approx(1.362, abs=1e-3)  # the paper prints 1.43


def test_embedding_table_is_white_and_zero_for_words_without_vectors():
    found = np.random.default_rng(0).normal(5, [1, 0.01, 3], (20, 3))
    ids = {f"w{index}": index + 1 for index in range(21)}
    table = embedding_table(ids, dict(zip(ids, found, strict=False)))
    assert not table[[0, 21]].any()
    np.testing.assert_allclose(np.cov(table[1:21].T, bias=True), np.eye(3), atol=1e-5)
