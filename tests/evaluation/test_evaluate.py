import json

import polars as pl
import pytest
from scipy import stats

import emolens
from emolens import InputError
from emolens.tables.labelled import read_labelled

LABELS = ["joy", "anger", "neutral"]


def frame(*rows):
    return pl.DataFrame(rows, schema=["text", "label"], orient="row")


def test_a_path_a_frame_and_labelled_rows_agree(word_model, labelled_file):
    folder, rows = word_model(LABELS), [("anger", "ANGER"), ("joy", "Joy"), ("so joy", "ANGER")]
    path = labelled_file(*map(",".join, rows))
    result = emolens.evaluate(folder, path)
    assert (result.accuracy, result.macro_f1) == pytest.approx((2 / 3, 2 / 3))
    assert result.per_label["joy"].precision == 0.5
    assert result == emolens.evaluate(emolens.load(folder), frame(*rows))
    assert result == emolens.evaluate(str(folder), read_labelled(path))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["accuracy"] == result.accuracy


def test_no_prediction_is_an_error_and_no_label_is_left_out(word_model):
    result = emolens.evaluate(word_model(LABELS), frame(("joy", "joy"), ("", "joy"), ("joy", None)))
    assert (result.rows, result.unjudged_rows, result.accuracy) == (2, 1, 0.5)
    assert "Left out 1 row with an empty label, from row 3." in result.notes
    assert "Counted 1 row with no prediction (empty) as wrong." in result.notes


def test_seen_rows_are_reported_apart(word_model):
    model = word_model(LABELS, seen=["Such JOY!"])
    data = frame(("such joy", "joy"), ("joy", "anger"), ("anger", "anger"))
    result = emolens.evaluate(model, data)
    assert (result.rows, result.accuracy, result.seen.rows, result.seen.accuracy) == (2, 0.5, 1, 1)
    assert emolens.evaluate(model, data, include_seen=True).accuracy == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="used in training"):
        emolens.evaluate(model, data[:1])


def test_a_multi_label_model_on_single_labels_is_judged_by_its_main_label(word_model):
    data = frame(("joy joy anger", "joy"), ("joy joy anger", "anger"), ("neutral", "joy"))
    result = emolens.evaluate(word_model(LABELS, multi_label=True), data)
    assert result.accuracy == pytest.approx(1 / 3)
    assert result.macro_f1 == pytest.approx((0.5 + 0) / 2)
    assert "('neutral') for 1 row" in " ".join(result.notes)


@pytest.mark.parametrize(("multi_label", "accuracy"), [(True, 3 / 5), (False, 2 / 5)])
def test_multi_label_data(word_model, labelled_file, multi_label, accuracy):
    rows = ["joy anger,1,1", "joy,1,0", "anger,1,1", "neutral,0,0", ",0,0"]
    path = labelled_file(*rows, header="text,joy,anger")
    result = emolens.evaluate(word_model(LABELS, multi_label=multi_label), path)
    assert result.accuracy == pytest.approx(accuracy)
    assert result.main_label_accuracy == pytest.approx(4 / 5)
    assert list(result.per_label) == ["joy", "anger"]


def test_a_class_with_a_comma_stays_whole(word_model):
    data = frame(("say joy", "joy"), ("say joy,mild", "joy,mild"))
    assert emolens.evaluate(word_model(["joy", "joy,mild"]), data).accuracy == 1


def test_an_unmatched_label_is_an_error(word_model):
    model, data = word_model(LABELS), frame(("joy", "joy"), ("joy", "love"))
    with pytest.raises(InputError, match="these are not: 'love'"):
        emolens.evaluate(model, data)
    with pytest.raises(InputError, match=r"love \(as jyo\)"):
        emolens.evaluate(model, data, label_map={"love": "jyo"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("map.json", '{"Love": "JOY", "happy": "joy", "other": null}'),
        ("map.json", '\ufeff{"joy": ["love", "happy"], "-": ["other"]}'),
        ("map.csv", "from,to\nlove,joy\nhappy,joy\nother,-\n"),
        ("map.tsv", "love\tjoy\nhappy\tjoy\nother\t-\n"),
    ],
)
def test_label_map_files(word_model, tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    data = frame(("joy", "love"), ("anger", "happy"), ("anger", "anger"), ("joy", "other"))
    result = emolens.evaluate(word_model(LABELS), data, label_map=tmp_path / name)
    assert (result.rows, result.per_label["joy"].support) == (3, 2)
    assert result.accuracy == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("map.json", '{"a": "joy", "a": "anger"}', "both 'joy' and 'anger'"),
        ("map.json", '{"a": "joy",}', "cannot be read"),
        ("map.json", '["joy"]', "one flat object"),
        ("map.json", '{"a": {"b": "joy"}}', "one flat object"),
        ("map.json", '{"joy": null}', "leaves all of them out"),
        ("map.csv", "a,joy\nb,\n", "Expected a label for 'b'"),
        ("map.csv", "a,joy,1\nb,joy,2\n", "two columns"),
    ],
)
def test_bad_label_maps(word_model, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        emolens.evaluate(word_model(LABELS), frame(("joy", "joy")), label_map=tmp_path / name)


def test_the_map_can_group_the_models_labels(word_model):
    model = word_model(["joy", "pride", "anger"])
    data = frame(("pride", "good"), ("anger", "bad"))
    result = emolens.evaluate(model, data, label_map={"good": ["joy", "pride"], "anger": "bad"})
    assert result.accuracy == 1
    scores = emolens.load(model).predict("pride").scores
    assert result.outcomes.confidence[0] == pytest.approx(scores["joy"] + scores["pride"])


def test_the_map_can_swap_labels(word_model):
    data = frame(("say 0", "1"), ("say 1", "0"))
    assert emolens.evaluate(word_model(["0", "1"]), data, label_map={0: 1, 1: 0}).accuracy == 1


@pytest.mark.parametrize("multi_label", [False, True])
def test_leaving_out_a_models_label_makes_it_choose_again(word_model, multi_label):
    model = word_model(LABELS, multi_label=multi_label)
    data = frame(("neutral neutral anger", "anger"))
    assert emolens.evaluate(model, data).accuracy == 0
    assert emolens.evaluate(model, data, label_map={"neutral": None}).accuracy == 1


def test_markdown_keeps_labels_as_text(word_model):
    label = "<b>*a*"
    markdown = emolens.evaluate(word_model([label, "b"]), frame((label, label))).markdown()
    assert "| Accuracy | 1.000 | 1.000 to 1.000 |" in markdown
    assert r"| \<b\>\*a\* | 1 | 1.000 |" in markdown


def test_compare_uses_rows_that_neither_model_saw(word_model):
    weak = word_model(["joy", "ANGER"], name="weak", seen=["old joy"])
    strong = word_model(["anger", "joy"], name="strong", seen=["old anger"])
    rows = [("anger", "anger")] * 12 + [("hello", "joy")] * 2 + [("joy", "joy")] * 6
    result = emolens.compare(
        [weak, strong], frame(*rows, ("old joy", "joy"), ("old anger", "anger"))
    )
    (test,) = result.tests
    assert [each.rows for each in result.evaluations] == [20, 20]
    assert (test.only_baseline_right, test.only_model_right) == (2, 12)
    assert test.mcnemar_p_value == pytest.approx(stats.binomtest(2, 14).pvalue)
    difference = test.differences["accuracy"]
    assert 0 < difference.interval[0] < difference.value < difference.interval[1]
    assert difference.value == pytest.approx(0.5)
    assert difference.p_value < 0.05
    assert test.verdict().startswith("strong is more accurate")


def test_a_model_never_beats_itself(word_model):
    model = word_model(LABELS)
    (test,) = emolens.compare([model, model], frame(("joy", "joy"), ("joy", "anger"))).tests
    assert test.mcnemar_p_value == 1
    assert {(d.value, d.interval, d.p_value) for d in test.differences.values()} == {(0, (0, 0), 1)}
    assert "could be chance" in test.verdict()


def test_progress_is_told_as_rows_are_scored(word_model, labelled_file):
    told = []
    path = labelled_file(*["joy,joy", "anger,anger"] * 1024)
    emolens.evaluate(word_model(["joy", "anger"]), path, progress=lambda *step: told.append(step))
    assert told == [(1024, 0.5), (2048, 1.0)]


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="label_colum"):
        emolens.evaluate("fast", "test.csv", label_colum="label")
