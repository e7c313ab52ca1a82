import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emolens import InputError
from emolens.tables.labelled import read_labelled


def texts(count):
    return [f"this is sentence number {i}" for i in range(count)]


def read(cells, **options):
    return read_labelled(pd.DataFrame({"text": texts(len(cells)), "label": cells}), **options)


def held(data):
    return [[data.labels[i] for i in np.flatnonzero(row)] for row in data.targets]


@pytest.fixture
def read_csv(tmp_path):
    def read_csv(header, *rows, **options):
        lines = [f"{text},{row}" for text, row in zip(texts(len(rows)), rows, strict=True)]
        (tmp_path / "data.csv").write_text("\n".join([f"text,{header}", *lines]), "utf-8")
        return read_labelled(tmp_path / "data.csv", **options)

    return read_csv


def test_labels_keep_their_order_and_rows_their_numbers(read_csv):
    data = read_csv("label", "sadness", "anger", "", "joy")
    assert data.labels == ["sadness", "anger", "joy"]
    assert held(data) == [["sadness"], ["anger"], [], ["joy"]]
    assert data.unlabelled.tolist() == [False, False, True, False]
    assert data.row_numbers.tolist() == [2, 3, 4, 5]
    assert not data.multi_label


def test_spellings_merge_to_the_commonest():
    data = read(["very  happy", "Very happy", "Very happy", " sad", "sad."])
    assert data.labels == ["Very happy", "sad"]
    assert data.targets.sum(axis=0).tolist() == [3, 2]
    assert "'very  happy'" in data.notes[0]


@pytest.mark.parametrize(
    "cells", [[2, 0, None], [2.0, 0.0, np.nan], ["2", "0", "NA"], pd.array([2, 0, None], "Int64")]
)
def test_numbers_are_labels(cells):
    data = read(cells)
    assert data.labels == ["2", "0"]
    assert data.unlabelled.tolist() == [False, False, True]


@pytest.mark.parametrize(
    "both",
    [
        "joy|anger",
        "joy; anger",
        "joy,anger",
        "Joy, anger,",
        '["joy", "anger"]',
        "['joy', 'anger']",
        "['joy' 'anger']",
        "[joy, anger]",
        ["joy", "anger"],
        ("joy", "anger"),
        np.array(["joy", "anger"]),
    ],
)
def test_a_cell_may_list_labels(both):
    data = read(["joy", both, "anger", "joy"])
    assert held(data) == [["joy"], ["joy", "anger"], ["anger"], ["joy"]]
    assert data.multi_label


@pytest.mark.parametrize(
    "labels",
    [
        ["joy", "shock, horror", "anger"],
        ["good, strong", "good, weak", "bad, strong", "bad, weak"],
        ["joy", "sad, hurt or lonely", "scared; worried"],
    ],
)
def test_a_comma_inside_a_label_stays(labels):
    data = read(labels * 3)
    assert data.labels == labels
    assert not data.multi_label


def test_multi_label_overrides_the_evidence():
    assert read(["a, b", "c"], multi_label=True).labels == ["a", "b", "c"]
    assert read(["a|b", "a"], multi_label=False).labels == ["a|b", "a"]
    assert read(["shock, horror|joy", "joy"], multi_label=True).labels == ["shock, horror", "joy"]


def test_an_empty_list_is_an_answer():
    data = read_labelled(pl.DataFrame({"text": texts(3), "labels": [[4], [], None]}))
    assert held(data) == [["4"], [], []]
    assert data.unlabelled.tolist() == [False, False, True]
    assert data.multi_label


@pytest.mark.parametrize(
    ("no", "yes"),
    [("0", "1"), ("0.0", "1.0"), ("FALSE", "TRUE"), ("no", "Yes"), ("0.00E+00", "1.00E+00")],
)
def test_one_column_a_label(read_csv, no, yes):
    data = read_csv("id,joy,anger", f"7,{yes},{yes}", f"8,{no},{no}", "9,,", f"10,{no},{yes}")
    assert held(data) == [["joy", "anger"], [], [], ["anger"]]
    assert data.unlabelled.tolist() == [False, False, True, False]
    assert data.multi_label


def test_one_hot_columns_are_single_label(read_csv):
    assert not read_csv("joy,anger", "1,0", "0,1").multi_label


def test_a_rare_label_is_found_where_only_ones_are_filled_in(read_csv):
    data = read_csv("joy,anger,awe,notes", *["x,,,", ",x,,"] * 300, ",,x,")
    assert data.labels == ["joy", "anger", "awe"]


def test_a_gap_among_zeros_is_noted(read_csv):
    assert "row 3" in read_csv("joy,anger", "1,0", ",1", "0,1").notes[-1]


@pytest.mark.parametrize("stray", ["2", "n/a", "#DIV/0!", "about 1"])
def test_a_stray_cell_never_hides_its_column(read_csv, stray):
    with pytest.raises(InputError, match="'joy', but row 3"):
        read_csv("joy,anger,fear", "1,0,0", f"{stray},1,0", "0,0,1")


@pytest.mark.parametrize("names", ["anger, JOY", ["anger", "joy"]])
def test_named_label_columns(read_csv, names):
    data = read_csv("joy,anger,spam", "1,1,0", "0,1,1", label_column=names)
    assert held(data) == [["anger", "joy"], ["anger"]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Emotion,Sentiment", "joy,positive"),
        ("true_label,pred_label", "joy,anger"),
        ("label,verified,reply", "joy,1,0"),
        ("sentiment,product", "joy,kettle"),
        ("Gefühl", "joy"),
    ],
)
def test_the_obvious_label_column(read_csv, header, row):
    assert read_csv(header, row, row).labels == ["joy"]


@pytest.mark.parametrize(
    ("header", "row"),
    [("label,emotion", "1,joy"), ("ann,bob", "joy,fear"), ("joy,fear,unclear", "1,0,False")],
)
def test_candidates_are_listed(read_csv, header, row):
    with pytest.raises(InputError, match=", ".join(map(repr, header.split(",")))):
        read_csv(header, row, row)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (texts(5), "like text or ids"),
        ([f"u{i}" for i in range(12)], "like text or ids"),
        (list(range(1001)) * 3, "1,000 at most"),
        ([None, " "], "no row has one"),
        (["[0, 1, 0]", "[1, 1, 0]"], "lists of 0 and 1"),
    ],
)
def test_columns_that_are_not_labels(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": [1, 2], "label": ["joy", "fear"]}, "column of text"),
        ({"text": ["", None], "label": ["joy", "fear"]}, "every cell is empty"),
        ({"text": texts(2)}, "column of labels"),
        ({"text": [], "label": []}, "no rows"),
    ],
)
def test_tables_that_lack_a_part(columns, message):
    with pytest.raises(InputError, match=message):
        read_labelled(pd.DataFrame(columns))


def test_single_label_refuses_a_row_with_two(read_csv):
    with pytest.raises(InputError, match="row 3 has 2"):
        read_csv("joy,anger", "1,0", "1,1", multi_label=False)


def test_take_keeps_rows_together(read_csv):
    data = read_csv("who,mood", "ann,joy", "bob,", "cy,fear", context_columns={"author": "who"})
    part = data.take([2, 1])
    assert part.texts == [data.texts[2], data.texts[1]]
    assert part.context == {"author": ["cy", "bob"]}
    assert (held(part), part.row_numbers.tolist()) == ([["fear"], []], [4, 3])
    assert held(data.take(~data.unlabelled)) == [["joy"], ["fear"]]
    assert len(data.take([])) == 0


def test_with_labels():
    data = read(["fear", "JOY"])
    assert held(data.with_labels(["Joy", "anger", "fear"])) == [["fear"], ["Joy"]]
    with pytest.raises(InputError, match="found 'JOY', first in row 2"):
        data.with_labels(["fear"])


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sets(st.sampled_from(["joy", "Ärger", "7", "a b"]), min_size=1), min_size=1))
def test_label_sets_survive_a_round_trip(rows):
    data = read(["|".join(sorted(row)) for row in rows])
    assert list(map(set, held(data))) == rows
    assert data.multi_label == any(len(row) > 1 for row in rows)


def test_hundreds_of_labels_keep_their_rows_across_batches():
    cells = [f"label {row // 20}" for row in range(6000)]
    assert held(read(cells)) == [[cell] for cell in cells]
