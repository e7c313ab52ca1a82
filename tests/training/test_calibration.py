import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import emolens
from emolens.errors import InputError
from emolens.runtime.decisions import calibrated_scores, probabilities
from emolens.runtime.manifest import LabelSet
from emolens.training.adapting import _ridge
from emolens.training.calibration import calibrated


@pytest.mark.parametrize("multi_label", [False, True])
def test_overconfident_logits_get_their_true_probabilities_back(multi_label):
    random = np.random.default_rng(0)
    logits = random.normal(-1, 2, (8000, 3))
    true = probabilities(logits, multi_label=multi_label)
    drawn = random.random(true.shape) < true if multi_label else random.multinomial(1, true)
    distorted = 3 * logits + [2, 0, -1]
    fitted = calibrated(
        LabelSet.uncalibrated(list("abc"), multi_label=multi_label), distorted, drawn
    )
    assert np.abs(calibrated_scores(distorted, fitted) - true).mean() < 0.01


def test_a_calibrated_labels_threshold_is_half_its_best_f1():
    random = np.random.default_rng(0)
    logits = random.normal(-3, 1.5, (20_000, 1))
    drawn = random.random(logits.shape) < probabilities(logits, multi_label=True)
    fitted = calibrated(LabelSet.uncalibrated(["a"], multi_label=True), logits, drawn)
    chosen = calibrated_scores(logits, fitted) >= fitted.thresholds
    f1 = 2 * (chosen & drawn).sum() / (chosen.sum() + drawn.sum())
    assert fitted.thresholds[0] == pytest.approx(f1 / 2, abs=0.03)


def test_the_ridge_regression_is_scikit_learns():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(300, 4))
    targets = inputs @ [[1], [-1], [0], [2]] + random.normal(size=(300, 1)) > 0.5
    weights, bias = _ridge(inputs, targets.astype(float), np.zeros((4, 1)), 4.0, True)
    expected = LogisticRegression(C=1 / 4.0, tol=1e-8).fit(inputs, targets.ravel())
    np.testing.assert_allclose(
        [*weights[:, 0], *bias], [*expected.coef_[0], *expected.intercept_], atol=0.01
    )


def test_calibrate_learns_new_label_names_without_pytorch(cue_rows, write_rows, tmp_path):
    names = {"sadness": "Comfort", "anger": "Escalate", "joy": "Thank"}
    write_rows(tmp_path / "rows.csv", [(text, names[label]) for text, label in cue_rows])
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "onnx"]))
from emolens.cli import main
main(["calibrate", "rows.csv", "--output", "mine"])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "Accuracy" in printed
    model = emolens.load(tmp_path / "mine")
    texts = ["I feel so low and sad", "This makes me so mad", "What wonderful news"]
    assert [p.label for p in model.predict(texts)] == model.labels == list(names.values())
    assert model.predict("The train leaves at nine. " * 40 + "I am furious.").label == "Escalate"
    assert model.has_seen([text for text, _ in cue_rows]).sum() == 288


def test_calibrate_uses_no_row_that_the_model_was_trained_on(cue_model, cue_file, tmp_path):
    result = emolens.calibrate(cue_file, tmp_path / "m", model=cue_model.folder, seed=3)
    assert sum(result.rows.values()) == 90  # the first model's validation and test rows


def test_calibrate_refuses_another_language(tmp_path):
    rows = [(f"Ich habe {n} Stunden auf das Paket gewartet", "ab"[n % 2]) for n in range(40)]
    with pytest.raises(InputError, match="multilingual"):
        emolens.calibrate(pd.DataFrame(rows, columns=["text", "label"]), tmp_path / "m")


def test_calibrate_refuses_more_than_it_can_hold(tmp_path):
    rows = [(f"text {number}", f"label {number % 1000}") for number in range(30_000)]
    with pytest.raises(InputError, match=r"20,000,000 rows times labels.*Use train"):
        emolens.calibrate(pd.DataFrame(rows, columns=["text", "label"]), tmp_path / "model")
