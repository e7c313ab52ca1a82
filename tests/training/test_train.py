import json
import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeRegressor
from typer.testing import CliRunner

import emolens
from emolens.cli import build_app
from emolens.errors import InputError, MissingExtraError, ModelError
from emolens.training import pipeline
from emolens.training.config import TrainConfig
from emolens.training.reading import read_splits
from emolens.training.starting import MULTILINGUAL_ENCODER, encoder_for

QUICK = {"encoder": "fast", "config": {"schedule": {"epochs": 3}}}
NEW_TEXTS = ["I am miserable today", "I am furious today", "I am delighted today"]
LABELS = ["sadness", "anger", "joy"]


def test_the_command_needs_only_a_file_and_an_output(cue_file, tmp_path):
    (tmp_path / "short.toml").write_text("[schedule]\nepochs = 2\n")
    arguments = [
        cue_file,
        "--output",
        tmp_path / "mine",
        "--config",
        tmp_path / "short.toml",
        "--json",
    ]
    result = CliRunner().invoke(build_app(["train", "predict"]), ["train", *map(str, arguments)])
    assert json.loads(result.stdout)["accuracy"] > 0.95
    model = emolens.load(tmp_path / "mine")
    assert model.labels == LABELS
    assert [p.label for p in model.predict(NEW_TEXTS)] == LABELS
    assert model.scores(NEW_TEXTS).argmax(axis=1).tolist() == [0, 1, 2]
    assert model.predict("Das Paket kam viel zu spät bei uns an").status == "unsupported_language"
    assert "| Accuracy |" in (model.folder / "README.md").read_text()
    assert str(tmp_path) not in (model.folder / "manifest.json").read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "short.toml"]


@pytest.mark.parametrize("name", ["logistic-regression", "naive-bayes", "svm", "decision-tree"])
@pytest.mark.parametrize("multi_label", [False, True])
def test_baselines_export_like_the_rest(name, multi_label, cue_rows, tmp_path):
    frame = pd.DataFrame(cue_rows, columns=["text", "label"])
    if multi_label:
        frame["label"] += np.where(frame["text"].str.contains("hotel|trip"), "|travel", "")
    result = emolens.train(frame, tmp_path / name, architecture=name)
    assert result.evaluation.macro_f1 > 0.9
    assert result.model.multi_label == multi_label
    wanted = {"anger", "travel"} if multi_label else {"anger"}
    assert set(result.model.predict("We were furious after that hotel").labels) == wanted
    assert result.model.predict("zzz").status == "ok"


def test_the_exported_tree_and_bayes_are_scikit_learns(cue_file):
    from emolens.training.examples import run_network

    for name in ("decision-tree", "naive-bayes"):
        config = TrainConfig(architecture=name)
        architecture, model, job = pipeline.prepare(read_splits(cue_file, config), config)
        architecture.fit(model, job)
        features = model.featuriser.encode(job.training.texts)
        terms = np.zeros((len(features), len(model.featuriser.idf) + 1))
        rows = np.arange(len(features))
        terms[rows.repeat(features.lengths), features.tokens["ids"]] = features.tokens["weights"]
        logits = run_network(model.network, features, rows)
        if name == "decision-tree":
            expected = DecisionTreeRegressor().fit(terms, job.training.targets).predict(terms)
            assert (logits.argmax(axis=1) == expected.argmax(axis=1)).all()
        else:
            bayes = MultinomialNB(alpha=0.1).fit(terms, job.training.targets[:, 0])
            expected = np.diff(bayes.predict_log_proba(terms))[:, 0]
            np.testing.assert_allclose(logits[:, 0], expected, atol=1e-3)


@pytest.mark.parametrize("balance", ["none", "oversample", "weights"])
def test_random_labels_on_repeated_texts_score_chance(balance, tmp_path):
    chance = random.Random(0)
    words = [f"w{number}" for number in range(400)]
    rows = [(" ".join(chance.sample(words, 6)), chance.choice("ab")) for _ in range(1200)]
    frame = pd.DataFrame(rows * 5, columns=["text", "label"])
    result = emolens.train(frame, tmp_path / "m", architecture="svm", config={"balance": balance})
    assert result.evaluation.rows == 180
    assert 0.38 < result.evaluation.accuracy < 0.62
    assert result.model.predict(rows[0][0]).confidence < 0.7


def test_oversampling_repeats_training_rows_only(cue_rows):
    rows = [row for index, row in enumerate(cue_rows) if row[1] != "joy" or index % 4 == 0]
    config = TrainConfig(settings={"encoder": "fast"}, balance="oversample")
    splits = read_splits(pd.DataFrame(rows, columns=["text", "label"]), config)
    _, model, job = pipeline.prepare(splits, config)
    task = job.classification(model)
    counts = task.training.targets[task.training.owners].sum(axis=0)
    assert counts.min() > 0.9 * counts.max()
    assert len(task.validation) == len(splits.validation)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_any_hugging_face_encoder_trains(kind, tiny_hub_model, cue_file, tmp_path):
    config = {"schedule": {"epochs": 6, "learning_rate": 3e-3}}
    result = emolens.train(cue_file, tmp_path / "m", encoder=tiny_hub_model(kind), config=config)
    assert result.evaluation.accuracy > 0.9
    assert result.model.predict("We were furious. " * 300).label == "anger"


def test_other_languages_get_a_multilingual_encoder():
    english, german = (
        "I waited all day for the parcel",
        "Ich habe den ganzen Tag auf das Paket gewartet",
    )
    assert encoder_for([english] * 50) == "default"
    assert encoder_for([english] * 40 + [german] * 10) == MULTILINGUAL_ENCODER


def test_an_interrupted_run_resumes_to_the_same_model(cue_file, tmp_path):
    def interrupt(done, activity):
        if done > 0.5:
            raise KeyboardInterrupt

    whole = emolens.train(cue_file, tmp_path / "whole", **QUICK)
    with pytest.raises(KeyboardInterrupt):
        emolens.train(cue_file, tmp_path / "m", on_progress=interrupt, **QUICK)
    with pytest.raises(InputError, match="--resume"):
        emolens.train(cue_file, tmp_path / "m", **QUICK)
    with pytest.raises(InputError, match="other data or settings"):
        emolens.train(cue_file, tmp_path / "m", resume=True, seed=1, **QUICK)
    reports = []
    resumed = emolens.train(
        cue_file,
        tmp_path / "m",
        resume=True,
        on_progress=lambda done, _: reports.append(done),
        **QUICK,
    )
    assert reports[0] > 0.3
    np.testing.assert_allclose(
        resumed.model.scores(NEW_TEXTS), whole.model.scores(NEW_TEXTS), atol=1e-6
    )


def test_a_failed_export_costs_neither_the_old_model_nor_the_checkpoint(
    cue_file, tmp_path, monkeypatch
):
    emolens.train(cue_file, tmp_path / "m", architecture="svm")
    before = (tmp_path / "m" / "model.onnx").read_bytes()
    with pytest.raises(InputError, match="--overwrite"):
        emolens.train(cue_file, tmp_path / "m", **QUICK)
    with monkeypatch.context() as patch, pytest.raises(ModelError, match="disagrees"):
        patch.setattr("emolens.training.export.graph._TOLERANCE", {"int8": -1, "float32": -1})
        emolens.train(cue_file, tmp_path / "m", overwrite=True, **QUICK)
    assert (tmp_path / "m" / "model.onnx").read_bytes() == before
    activities = []
    options = {
        "overwrite": True,
        "resume": True,
        "on_progress": lambda _, doing: activities.append(doing),
    }
    emolens.train(cue_file, tmp_path / "m", **options, **QUICK)
    assert not any(activity.startswith("Epoch") for activity in activities)
    assert (tmp_path / "m" / "model.onnx").read_bytes() != before


def test_a_folder_that_is_no_model_is_never_replaced(cue_file, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(InputError, match="not a model folder"):
        emolens.train(cue_file, tmp_path, architecture="svm", overwrite=True)


@pytest.mark.parametrize("taken", ["m/notes.txt", "m.checkpoint/model.safetensors"])
def test_other_files_are_never_deleted(taken, cue_model, cue_file, tmp_path):
    shutil.copytree(cue_model.folder, tmp_path / "m")
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    with pytest.raises(InputError, match="another output"):
        emolens.train(cue_file, tmp_path / "m", architecture="svm", overwrite=True)
    assert (tmp_path / taken).read_text() == "mine"


def test_training_stops_early_at_its_best_epoch(cue_file, tmp_path):
    config = {"schedule": {"epochs": 40, "patience": 2}}
    model = emolens.train(cue_file, tmp_path / "m", encoder="fast", config=config).model
    assert len(model.manifest.provenance.history) < 40


def test_two_processes_train_one_model(cue_file, tmp_path):
    (tmp_path / "short.toml").write_text("[schedule]\nepochs = 2\n")
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
    ]
    command = ["-m", "emolens", "train", cue_file, "--output", "m", "--encoder", "fast", "--json"]
    printed = subprocess.check_output(
        [*launch, "--nproc-per-node=2", *command, "--config", "short.toml"],
        cwd=tmp_path,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        text=True,
        timeout=300,
    )
    assert json.loads(printed)["accuracy"] > 0.9
    # 270 training rows make 17 batches, which the two share.
    assert emolens.load(tmp_path / "m").manifest.provenance.history[0]["steps"] == 9


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"architecture": "gpt"}, InputError, "Choose from: encoder"),
        ({"config": {"epochs": 3}}, InputError, "epochs: Extra inputs"),
        ({"config": {"schedule": {"epochs": 0}}}, InputError, r"\[schedule\]"),
        ({"architecture": "svm", "encoder": "fast"}, InputError, "settings of svm"),
        ({"encoder": "nobody/no-such-model"}, ModelError, "cannot be loaded"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(options, error, message, cue_file, tmp_path):
    with pytest.raises(error, match=message):
        emolens.train(cue_file, tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_gives_the_install_command(cue_file, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[train\]"'):
        emolens.train(cue_file, tmp_path / "m")
