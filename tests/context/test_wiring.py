import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import emolens
from emolens.conversations.trends.posts import read_posts
from emolens.tables import open_table

RENAMED = {"Dialogue_ID": "room", "Speaker": "who", "turn": "when"}
FLAGS = ["--thread-column", "room", "--author-column", "who", "--time-column", "when"]


def run(*arguments):
    """The command line, in a process where PyTorch cannot be imported."""
    code = "import sys; sys.modules['torch'] = None; from emolens.cli import main; main()"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_predict_table_keeps_a_pandas_frame_and_its_index():
    model = emolens.load("fast")
    frame = pd.DataFrame({"body": ["I love it so much", None, "so sad"], 7: [1, 2, 3]}, [5, 5, 2])
    before = frame.copy()
    scored = model.predict_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert list(scored.columns) == ["body", 7, *model.output_columns()]
    assert scored.index.tolist() == [5, 5, 2]
    assert scored["pred_status"].tolist() == ["ok", "empty", "ok"]
    assert scored["pred_label"].isna().tolist() == [False, True, False]
    assert scored["pred_confidence"][2] == pytest.approx(model.predict("so sad").confidence)


def test_predict_table_gives_polars_nulls_and_types_even_with_no_rows():
    frame = pl.DataFrame({"a": ["I love it so much", None], "b": ["x", "y"]})
    scored = emolens.load("fast").predict_table(frame, text_column="a", prefix="new_")
    assert scored.row(1)[:6] == (None, "y", None, None, "", "empty")
    assert emolens.load("fast").predict_table(frame[:0], "a", prefix="new_").schema == scored.schema


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ("reviews.csv", "Read the file"),
        (["a text"], "use predict"),
        (pl.LazyFrame({"text": ["a"]}), "Collect"),
        (pd.DataFrame({"text": ["a"], "pred_label": ["b"]}), "prefix="),
    ],
)
def test_predict_table_refuses(frame, message):
    with pytest.raises(emolens.InputError, match=message):
        emolens.load("fast").predict_table(frame)


@pytest.mark.filterwarnings("error::UserWarning")
def test_predict_table_takes_remembered_or_named_columns(model, unseen):
    remembered = model.predict_table(unseen)
    assert (remembered["pred_label"] == unseen["label"]).mean() > 0.95
    named = model.predict_table(
        pl.DataFrame(unseen.rename(columns=RENAMED).to_dict("list")),
        thread_column="room",
        author_column="who",
        time_column="when",
    )
    assert named["pred_confidence"].to_list() == pytest.approx(list(remembered["pred_confidence"]))


def test_predict_table_warns_of_what_it_assumed(model, unseen):
    with pytest.warns(UserWarning, match="thread 'Dialogue_ID'.* read alone"):
        model.predict_table(unseen[["text"]])
    with pytest.warns(UserWarning, match="no time.*: 1"):
        model.predict_table(unseen[:4].assign(turn=pd.array([0, 1, 2, None], "Int64")))
    with pytest.warns(UserWarning, match="reads each text alone"):
        emolens.load("fast").predict_table(unseen, thread_column="Dialogue_ID")


def test_dates_that_could_go_either_way_need_an_answer(model, unseen):
    dated = unseen[:4].assign(turn=["01/04/2024", "02/03/2024", "03/02/2024", "04/01/2024"])
    with pytest.raises(emolens.InputError, match="day-first or month-first"):
        model.predict_table(dated)
    expected = model.predict_table(unseen[:4])["pred_confidence"].tolist()
    found = model.predict_table(dated, day_first=False)["pred_confidence"].tolist()
    assert found == pytest.approx(expected)


def test_predict_input_joins_threads_across_batches(model, unseen, tmp_path):
    copies = [unseen.assign(Dialogue_ID=unseen["Dialogue_ID"] + f"-{n}") for n in range(60)]
    posts = pd.concat(copies).sample(frac=1, random_state=0)
    posts.rename(columns=RENAMED).to_csv(tmp_path / "in.csv", index=False)
    files = ["--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    done = run("predict", "--model", model.folder, *files, *FLAGS)
    assert "thread 'room', author 'who', time 'when'" in done.stderr
    expected = model.predict_table(unseen)["pred_confidence"][posts.index].tolist()
    found = pd.read_csv(tmp_path / "out.csv")["pred_confidence"].tolist()
    assert found == pytest.approx(expected, abs=1e-4)


def test_evaluate_and_compare_take_the_flags(model, unseen, tmp_path):
    path = tmp_path / "test.csv"
    unseen.rename(columns=RENAMED).to_csv(path, index=False)
    given = ["--model", model.folder]
    assert json.loads(run("evaluate", path, *given, "--json", *FLAGS).stdout)["accuracy"] > 0.95
    compared = json.loads(run("compare", path, *given, *given, "--json", *FLAGS).stdout)
    assert min(figures["accuracy"] for figures in compared["models"]) > 0.95


def test_trends_reads_posts_in_context(train_rgc, unseen):
    renamed = unseen.rename(columns=RENAMED)
    columns = {"thread_column": "room", "author_column": "who", "time_column": "when"}
    model = train_rgc(renamed, epochs=12, columns=columns).model
    posts = read_posts(
        open_table(renamed),
        model,
        text_column=None,
        role_columns={},
        by=[],
        prefix="pred_",
        day_first=None,
        progress=None,
    )
    labels = [posts.labelling.names[label] for label in posts.labelling.label]
    assert labels == model.predict_table(renamed)["pred_label"].tolist()
    assert labels != [prediction.label for prediction in model.predict(renamed["text"])]
