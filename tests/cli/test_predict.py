import csv
import io
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

import emolens
from emolens.cli import build_app

REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"
COMMAND = [sys.executable, "-m", "emolens", "predict", "--model", "fast"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def predict(*arguments, stdin=None):
    arguments = ["predict", "--model", "fast", *map(str, arguments)]
    return CliRunner().invoke(
        build_app(["predict"]), arguments, input=stdin, catch_exceptions=False
    )


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def model():
    return emolens.load("fast")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with an input, and an earlier output that must survive any failure."""
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes(REVIEWS.read_bytes())
    Path("out.csv").write_text("earlier")
    return tmp_path


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_version():
    assert CliRunner().invoke(build_app([]), ["--version"]).stdout.split() == [
        "emolens",
        version("emolens"),
    ]


def test_json_has_the_python_fields(model):
    found = records(predict("I love it", "", "--json").stdout)
    assert found == [{"text": t, **model.predict(t).to_dict()} for t in ("I love it", "")]


def test_bars_mark_the_label(model):
    lines = predict("I love it").stdout.splitlines()
    assert lines[0] == "I love it"
    assert lines[1].split()[:2] == ["✓", model.predict("I love it").label]
    assert len(lines) == 1 + len(model.labels)


def test_model_options_reach_the_model():
    text = "本当に悲しい"
    assert records(predict(text, "--json").stdout)[0]["status"] == "unsupported_language"
    result = predict(text, "--json", "--language", "any", "--label-set", "fine", "--threads", 1)
    assert len(records(result.stdout)[0]["scores"]) == 28


def test_a_table_is_scored_into_a_file(model, folder):
    result = predict("--input", "in.csv", "--output", "out.csv", "--prefix", "e_")
    before, after = (
        list(csv.DictReader(io.StringIO(Path(name).read_text("utf-8-sig"))))
        for name in ("in.csv", "out.csv")
    )
    assert [{key: row[key] for key in before[0]} for row in after] == before
    expected = model.predict(row["review"] for row in before)
    assert [row["e_label"] for row in after] == [p.label for p in expected]
    assert (result.stdout, result.exit_code) == ("", 0)
    assert "12 rows" in result.stderr


def test_a_table_without_an_output_is_printed():
    assert predict("--input", REVIEWS).stdout.startswith("id,date,product,review,pred_label")
    assert records(predict("--input", REVIEWS, "--json").stdout)[0]["id"] == "0001"


def test_json_with_an_output_prints_a_summary(folder):
    summary = json.loads(predict("-i", "in.csv", "-o", "out.xlsx", "--json").stdout)
    assert (summary["rows"], summary["text_column"]) == (12, "review")


def test_reading_options_reach_the_reader(folder):
    Path("odd.csv").write_bytes("é~good\nb~bad\n".encode("cp850"))
    options = ["--no-header", "--separator", "~", "--encoding", "cp850", "--text-column", "2"]
    found = records(predict("-i", "odd.csv", "--json", *options).stdout)
    assert [(r["column_1"], r["column_2"]) for r in found] == [("é", "good"), ("b", "bad")]


def test_each_piped_line_gets_one_record():
    found = records(predict("--input", "-", stdin="\ufeffa, b\r\n\nc\u2028d".encode()).stdout)
    assert [r["text"] for r in found] == ["a, b", "", "c\u2028d"]
    assert found[1]["status"] == "empty"


def test_piped_lines_can_be_saved_as_a_table(folder):
    predict("--input", "-", "--output", "out.jsonl", stdin="a,b\nc,d\n")
    assert [r["text"] for r in records(Path("out.jsonl").read_text())] == ["a,b", "c,d"]


def test_a_piped_line_is_answered_before_the_next_arrives():
    with subprocess.Popen([*COMMAND, "--input", "-"], text=True, **PIPES) as process:
        for text in ("first", "second"):
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["text"] == text
    assert process.returncode == 0


def test_texts_cannot_command_the_terminal(folder):
    text = "[red]x[/red] \x1b]0;title\x07 \x9b2J"
    assert predict(text).stdout.splitlines()[0] == r"[red]x[/red] \x1b]0;title\x07 \x9b2J"
    Path("codes.csv").write_text(f"id,text\n1,{text}\n", "utf-8")
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "--input", "codes.csv"], stdout=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert rb"\x1b]0;title" in shown and b"\x1b" not in shown


def test_a_terminal_gets_a_progress_bar(folder):
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "PYTHONUTF8": "1", "PYTHONPATH": os.getenv("PYTHONPATH", "")}
    command = [*COMMAND, "-i", "in.csv", "-o", "out.csv"]
    subprocess.run(command, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"Scoring" in shown and b"100%" in shown


def test_scoring_a_text_imports_nothing_heavy():
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); import emolens.cli"
    result = subprocess.run(
        [sys.executable, "-c", f"{code}; emolens.cli.main(['predict', 'hi'])"],
        capture_output=True,
        text=True,
        check=True,
    )
    heavy = {"rich", "torch", "chardet", "pandas", "pyarrow", "narwhals", "xlsxwriter"}
    assert "onnxruntime" in result.stdout.split() and not heavy & set(result.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "neither"),
        ("hi -i in.csv", "both"),
        ("hi -o out.csv", "--input"),
        ("in.csv", "--input in.csv"),
        ("-i missing.csv -o out.csv", "missing.csv"),
        ("-i in.csv -o out.csv --text-column body", "'id', 'date', 'product', 'review'"),
        ("-i ragged.csv -o out.csv", "row 5002"),
        ("-i clash.csv -o out.csv", "--prefix"),
        ("-i in.csv -o in.csv", "overwrite"),
        ("-i in.csv -o link.csv", "overwrite"),
        ("-i in.csv -o out.pdf", ".xlsx"),
        ("-i in.csv -o nowhere/out.csv", "does not exist"),
        ("-i in.csv -o broken", "folder"),
        ("-i in.csv -o out.csv --model broken", "manifest"),
        ("hi --label-set nine", "basic"),
        ("-i -", "line 2"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_changes_nothing(folder, arguments, message):
    Path("ragged.csv").write_text("id,text\n" + "1,ok\n" * 5000 + "2,oh, no\n")
    Path("clash.csv").write_text("text,pred_label\nhi,joy\n")
    Path("link.csv").symlink_to("in.csv")
    Path("broken").mkdir()
    Path("broken/manifest.json").write_text("{")
    before = contents(folder)
    result = predict(*arguments.split(), stdin=b"ok\ncaf\xe9\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("Error:") == 1
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_full_disk_leaves_the_earlier_output(folder, name):
    Path(name).write_text("earlier")
    before = contents(folder)
    result = subprocess.run(
        [*COMMAND, "-i", "in.csv", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert result.stderr.startswith(f"Error: Cannot write {name}")
    assert (result.stderr.count("\n"), contents(folder)) == (1, before)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, "hi"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "Error: No space left on device.\n")


def test_ctrl_c_leaves_the_earlier_output(folder):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n},line {n}\n" for n in range(400_000)))
    before = contents(folder)
    with subprocess.Popen(
        [*COMMAND, "-i", "in.csv", "-o", "out.csv"],
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        text=True,
        **PIPES,
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in folder.glob(".*/*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert (process.returncode, message) == (130, "Interrupted. Earlier output is as it was.\n")
    assert contents(folder) == before


@pytest.mark.parametrize("arguments", [["hi"], ["-i", REVIEWS]])
def test_a_closed_pipe_ends_quietly(arguments):
    with subprocess.Popen([*COMMAND, *arguments], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
