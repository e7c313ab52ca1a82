import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emolens.errors import InputError
from emolens.tables.labelled import Labelled
from emolens.text import fingerprints
from emolens.text.fingerprints import canonical
from emolens.training.config import TrainConfig
from emolens.training.reading import read_splits
from emolens.training.splits import split


def labelled(rows, **context):
    labels = list(dict.fromkeys(label for _, label in rows))
    targets = np.array([[label == name for name in labels] for _, label in rows])
    numbers = np.arange(len(rows)) + 2
    return Labelled([text for text, _ in rows], targets, labels, False, numbers, context)


def numbered(count, start=0):
    return [(f"text {number}", "ab"[number % 2]) for number in range(start, start + count)]


def sides(splits):
    return [splits.training, splits.validation, splits.test]


@given(
    st.lists(
        st.tuples(st.integers(0, 60), st.sampled_from(["{}", "{}!", " {} "]), st.sampled_from("ab"))
    ),
    st.integers(0, 1000),
)
def test_no_text_stands_on_two_sides(extra, seed):
    copies = [(form.format(f"TEXT {number}"), label) for number, form, label in extra]
    splits = split(labelled(numbered(100) + copies), TrainConfig(seed=seed))
    texts = [set(map(canonical, side.texts)) for side in sides(splits)]
    assert sum(map(len, texts)) == len(set.union(*texts)) == 100


def test_the_split_is_stratified_and_seeded():
    rows = labelled([*numbered(200), *[(f"rare {n}", "rare") for n in range(3)]])
    first, again, other = (split(rows, TrainConfig(seed=seed)) for seed in (1, 1, 2))
    assert [side.targets.sum(axis=0).tolist() for side in sides(first)] == [
        [75, 75, 1],
        [10, 10, 1],
        [15, 15, 1],
    ]
    assert first.test.texts == again.test.texts != other.test.texts
    assert any("'rare' (3)" in note for note in first.notes)


@pytest.mark.parametrize("role", ["thread", "author"])
def test_a_thread_or_author_stays_on_one_side(role):
    rows = labelled(numbered(300), **{role: [f"g{number // 7}" for number in range(300)]})
    groups = [set(side.context[role]) for side in sides(split(rows, TrainConfig()))]
    assert sum(map(len, groups)) == len(set.union(*groups)) == 43


def test_a_repeated_reply_does_not_cut_its_thread_in_two():
    rows = [("thanks", "a") if n % 5 == 2 else row for n, row in enumerate(numbered(300))]
    parents = ["" if n % 5 == 0 else str(n - 1) for n in range(300)]
    splits = split(labelled(rows, id=list(map(str, range(300))), parent=parents), TrainConfig())
    threads = [{int(post) // 5 for post in side.context["id"]} for side in sides(splits)]
    assert sum(map(len, threads)) == 60


def test_threads_shared_with_a_test_file_are_reported():
    rows, test = (
        labelled(numbered(60, start), thread=[n // 3 for n in range(60)]) for start in (0, 60)
    )
    assert any("20 thread names" in note for note in split(rows, TrainConfig(), test=test).notes)


def test_the_check_mends_and_says_what_it_did():
    faults = [("", "a"), ("Text 0.", "a"), ("text 1", "a"), ("text 1!", "a")]
    splits = split(labelled(numbered(60) + faults), TrainConfig())
    kept = {
        canonical(text): side.labels[target.argmax()]
        for side in sides(splits)
        for text, target in zip(side.texts, side.targets, strict=True)
    }
    assert sum(map(len, sides(splits))) == 60
    assert kept["text1"] == "a"  # two votes to one
    notes = " ".join(splits.notes)
    assert "1 training row (62) with no text" in notes
    assert "conflicting labels" in notes


def test_overlap_with_the_users_own_splits_leaves_the_test_rows_whole():
    given_rows = {"validation": labelled(numbered(20, 90)), "test": labelled(numbered(20, 105))}
    splits = split(labelled(numbered(100)), TrainConfig(), **given_rows)
    assert list(map(len, sides(splits))) == [90, 15, 20]
    assert sum("also found in" in note for note in splits.notes) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(f"text {n}", "joy") for n in range(30)], "every row is labelled 'joy'"),
        ([*numbered(30), ("x", "rare"), ("X!", "rare"), ("y", "rare")], r"'rare' \(2\)"),
        ([("", "a"), (" ", "b")], "has none"),
    ],
)
def test_data_that_cannot_be_split_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        split(labelled(rows), TrainConfig())


def test_testing_on_the_training_file_is_refused():
    with pytest.raises(InputError, match="also in the training data"):
        split(labelled(numbered(50)), TrainConfig(), test=labelled(numbered(50)))


def test_each_text_is_hashed_once(monkeypatch):
    hashed = []
    monkeypatch.setattr(fingerprints, "canonical", lambda text: hashed.append(text) or text)
    splits = split(labelled(numbered(100) * 2), TrainConfig(), test=labelled(numbered(20, 90)))
    assert len(hashed) == 220
    for rows in sides(splits):
        assert rows.fingerprints.tolist() == fingerprints.fingerprints(rows.texts).tolist()


def test_splitting_holds_two_copies_of_the_targets_at_most(tmp_path, write_rows):
    count, labels = 19_000, 1000
    rows = [(f"text {n % (count - 5)}", f"label {n % labels}") for n in range(count)]
    path = write_rows(tmp_path / "many.csv", rows)
    read_splits(write_rows(tmp_path / "few.csv", numbered(50)), TrainConfig())  # loads the readers
    tracemalloc.start()
    try:
        splits = read_splits(path, TrainConfig())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(splits.training.labels) == labels
    assert peak < 2.7 * count * labels
    assert any(note.endswith("more.") for note in splits.notes)  # not a thousand rare labels
