"""The linear model that joins a fine-tuned network."""

import itertools

import numpy as np
import pandas as pd
import pytest
import torch

import emolens
from emolens.runtime.half_precision import half_precision
from emolens.training.classifier import Classifier
from emolens.training.word_pairs import WordPairs

COLOURS = ["red", "blue", "green", "black"]
NAMES = ["table", "river", "window", "paper", "garden", "engine", "letter", "market", "bridge"]
# The network learns nothing at this rate, so whatever is learned is the linear model's doing.
FROZEN = {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9}


def ordered_pairs():
    """Each text has the same two colours as another, and only their order tells the label."""
    return pd.DataFrame(
        [
            (f"{first} {second} near the {one} and the {other}", "up" if first < second else "down")
            for first, second in itertools.permutations(COLOURS, 2)
            for one, other in itertools.permutations(NAMES, 2)
        ],
        columns=["text", "label"],
    )


def trained(folder, frame, **settings):
    config = {"schedule": FROZEN, "settings": settings}
    return emolens.train(frame, folder, encoder="fast", config=config)


@pytest.mark.parametrize("multi_label", [False, True])
def test_pairs_learn_what_the_network_did_not(multi_label, tmp_path):
    frame = ordered_pairs()
    if multi_label:
        frame["label"] += np.where(frame["text"].str.contains("the river"), "|wet", "")
    result = trained(tmp_path / "with", frame)
    assert result.evaluation.macro_f1 > 0.95
    assert trained(tmp_path / "without", frame, word_pairs=False).evaluation.macro_f1 < 0.75
    assert Classifier.from_model(result.model).word_pairs is None  # it can still be a start
    assert half_precision(result.model.folder / "model.onnx").graph.node


def test_pairs_are_left_out_when_the_network_needs_no_help(cue_file, tmp_path):
    model = emolens.train(cue_file, tmp_path / "model", encoder="fast").model
    assert b"word_pairs" not in (model.folder / "model.onnx").read_bytes()


def test_padding_changes_nothing():
    pairs = WordPairs(np.random.default_rng(0).normal(size=(65_521, 3)), np.ones(3))
    ids = torch.tensor([[5, 250_000, 7, 0, 0]], dtype=torch.int32)
    torch.testing.assert_close(pairs(ids, ids > 0), pairs(ids[:, :3]))
