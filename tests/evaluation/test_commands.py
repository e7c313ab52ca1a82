import json
import os
import shutil
import subprocess
import sys

import pytest

from emolens.cli import main

ROWS = ["so much joy,joy", "full of anger,anger", "no joy here,anger", "more joy today,joy"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


def test_evaluate_prints_tables_or_json(run, word_model, labelled_file):
    command = ["evaluate", labelled_file(*ROWS), "--model", word_model(["joy", "anger"])]
    status, output, _ = run(*command)
    assert status == 0
    assert ["anger", "2", "1.000", "0.500", "0.667"] in [x.split()[:5] for x in output.splitlines()]
    figures = json.loads(run(*command, "--json")[1])
    assert figures["accuracy"] == 0.75
    assert figures["macro_f1"] == figures["weighted_f1"] == pytest.approx((0.8 + 2 / 3) / 2)


def test_compare_prints_a_verdict_or_json(run, word_model, labelled_file):
    models = [
        "--model",
        word_model(["joy", "anger"]),
        "--model",
        word_model(["anger", "JOY"], name="b"),
    ]
    path = labelled_file(*ROWS)
    assert "could be chance" in run("compare", path, *models)[1]
    result = json.loads(run("compare", path, *models, "--json")[1])
    assert [model["accuracy"] for model in result["models"]] == [0.75, 0.5]
    assert result["tests"][0]["differences"]["accuracy"]["value"] == -0.25
    status, _, error = run("compare", path, *models[:2])
    assert (status, "two or more models" in error) == (2, True)


def test_a_report_never_replaces_an_input_or_survives_a_failure(run, word_model, labelled_file):
    path, model = labelled_file(*ROWS), word_model(["joy", "fear"])
    for target in (path, model / "manifest.json"):
        before = target.read_bytes()
        status, _, error = run("evaluate", path, "--model", model, "--report", target)
        assert (status, "would overwrite" in error, target.read_bytes()) == (2, True, before)
    assert "would overwrite" in run("explain", "joy", "--model", model, "--report", target)[2]
    assert run("evaluate", path, "--model", model, "--report", path.with_name("r.html"))[0] == 2
    assert not path.with_name("r.html").exists()


@pytest.mark.parametrize(
    "rows", [["joy,joy"], ["joy,joy", ",anger"], [f"l{i % 40},l{i % 35}" for i in range(99)]]
)
def test_a_report_copes_with_few_rows_and_many_labels(run, word_model, labelled_file, rows):
    path, model = labelled_file(*rows), word_model(["joy", "anger", *(f"l{i}" for i in range(40))])
    report = path.with_name("r.html")
    assert run("evaluate", path, "--model", model, "--report", report)[0] == 0
    html = report.read_text("utf-8")
    assert "nan" not in html.lower()
    assert ("(others)" in html) == (len(rows) == 99)


def test_only_numpy_is_needed(word_model, labelled_file, tmp_path):
    arguments = [labelled_file(*ROWS), "--model", word_model(["joy", "anger"])]
    command = [sys.executable, "-X", "importtime", "-m", "emolens", "evaluate", *arguments]
    done = subprocess.run(
        [*command, "--report", tmp_path / "r.html"], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"torch", "sklearn", "scipy", "pandas"})


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_report_in_a_browser(run, word_model, labelled_file, tmp_path):
    history = [{"epoch": 1, "training_loss": 0.9}, {"epoch": 2, "training_loss": 0.4}]
    model = word_model(["joy", "<i>anger"], history=history)
    path = labelled_file("joy here,<i>anger", "joy joy <b>bold</b>,<i>anger", "more joy,joy")
    report = tmp_path / "report.html"
    assert run("evaluate", path, "--model", model, "--report", report)[0] == 0
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    page = subprocess.check_output([*command, report.as_uri()], encoding="utf-8", timeout=120)

    for title in ("Confusion matrix", "ROC curves", "Precision and recall", "Reliability", "Loss"):
        assert f"<h3>{title}</h3>" in page
    assert page.index("joy joy &lt;b&gt;bold") < page.index("joy here")
    assert "more joy" not in page
    assert not any(markup in page for markup in ("<i>", "<b>", "<script", "http://", "https://"))


@pytest.mark.parametrize("command", ["evaluate", "compare", "calibrate", "trends"])
def test_every_command_tells_of_blank_rows(run, command, cue_rows, write_rows, tmp_path):
    path = write_rows(tmp_path / "gaps.csv", [*cue_rows[:30], ("", ""), *cue_rows[30:60]])
    own = {"compare": ["--model", "default"], "calibrate": ["--output", tmp_path / "model"]}
    status, *printed = run(command, path, "--model", "fast", *own.get(command, []))
    assert status == 0
    assert "".join(printed).count("Left out 1 row with nothing in any cell.") == 1


def test_an_unmatched_label_points_to_the_label_set_that_has_it(run, labelled_file):
    error = run("evaluate", labelled_file("a,joy", "b,love"), "--model", "fast")[2]
    assert "the model 'fast'" in error
    assert "--label-set fine" in error
    assert "--label-set" not in run("evaluate", labelled_file("a,love", "b,zeal"))[2]
