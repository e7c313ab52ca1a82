from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from emolens.conversations.crf import chain_logits
from emolens.training.context.crf import negative_log_likelihood


@st.composite
def crfs(draw):
    lengths = np.array(draw(st.lists(st.integers(1, 5), min_size=1, max_size=4)))
    labels = draw(st.integers(2, 3))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    return random.normal(0, 2, (lengths.sum(), labels)), lengths, random.normal(0, 2, (labels,) * 2)


def all_paths(emissions, transitions):
    paths = np.array(list(product(range(len(transitions)), repeat=len(emissions))))
    scores = emissions[np.arange(len(emissions)), paths].sum(axis=1)
    return paths, scores + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)


def marginals(emissions, transitions):
    paths, scores = all_paths(emissions, transitions)
    return np.tensordot(softmax(scores), np.eye(len(transitions))[paths], 1)


def best_path(emissions, transitions):
    paths, scores = all_paths(emissions, transitions)
    return paths[scores.argmax()]


def enumerated(function, emissions, lengths, transitions, whole_chain):
    chains = np.split(emissions, lengths.cumsum()[:-1])
    if whole_chain:
        return np.concatenate([function(chain, transitions) for chain in chains])
    prefixes = [chain[: end + 1] for chain in chains for end in range(len(chain))]
    return np.array([function(prefix, transitions)[-1] for prefix in prefixes])


@given(crfs(), st.booleans())
def test_marginals_equal_the_sum_over_all_paths(crf, whole_chain):
    found = softmax(chain_logits(*crf, whole_chain=whole_chain), axis=1)
    assert found == pytest.approx(enumerated(marginals, *crf, whole_chain))


@given(crfs(), st.booleans())
def test_viterbi_labels_are_the_best_of_all_paths(crf, whole_chain):
    found = chain_logits(*crf, whole_chain=whole_chain, viterbi=True).argmax(axis=1)
    assert found.tolist() == enumerated(best_path, *crf, whole_chain).tolist()


@given(crfs())
def test_the_loss_is_the_labelled_paths_share_of_all_paths(crf):
    emissions, lengths, transitions = crf
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full((*mask.shape, len(transitions)), 9.0)
    padded[mask] = emissions
    labels = np.random.default_rng(0).integers(len(transitions), size=mask.shape)
    losses = negative_log_likelihood(*map(torch.tensor, (padded, labels, mask, transitions)))
    for chain, path, length, loss in zip(padded, labels, lengths, losses, strict=True):
        paths, scores = all_paths(chain[:length], transitions)
        [own] = scores[(paths == path[:length]).all(axis=1)]
        assert loss.item() == pytest.approx(logsumexp(scores) - own, abs=1e-4)


def test_the_loss_is_float32_under_mixed_precision():
    with torch.autocast("cpu"):
        emissions, labels = torch.ones(1, 3, 2).bfloat16(), torch.zeros(1, 3).long()
        loss = negative_log_likelihood(emissions, labels, labels == 0, torch.zeros(2, 2))
    assert loss.item() == pytest.approx(3 * np.log(2), abs=1e-6)


def test_thousands_of_chains_give_what_each_gives_alone():
    random = np.random.default_rng(0)
    emissions, transitions = random.normal(size=(3, 4)), random.normal(size=(4, 4))
    one = chain_logits(emissions, np.array([3]), transitions, whole_chain=True)
    many = chain_logits(
        np.tile(emissions, (5000, 1)), np.full(5000, 3), transitions, whole_chain=True
    )
    assert np.allclose(many, np.tile(one, (5000, 1)))


@pytest.mark.parametrize("viterbi", [False, True])
def test_extreme_scores_on_a_long_chain_stay_finite(viterbi):
    random = np.random.default_rng(0)
    emissions, transitions = random.normal(0, 900, (3000, 3)), random.normal(0, 900, (3, 3))
    logits = chain_logits(
        emissions, np.array([3000]), transitions, whole_chain=True, viterbi=viterbi
    )
    assert np.isfinite(logits).all()
