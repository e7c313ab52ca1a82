import numpy as np
import pandas as pd
import pytest

from emolens.errors import InputError
from emolens.training.config import TrainConfig
from emolens.training.reading import read_splits

ROWS = np.arange(400)
DATA = pd.DataFrame({"text": [f"post {row}" for row in ROWS], "label": ["a", "b"] * 200})


def split(data, **options):
    return read_splits(data, TrainConfig(), **options)


def straddling(splits, groups):
    sides = splits.training, splits.validation, splits.test
    seen = [set(groups[side.row_numbers - 1]) for side in sides]
    return sum(map(len, seen)) - len(set.union(*seen))


@pytest.mark.parametrize("name", ["thread_id", "Conversation ID", "Dialogue_ID", "author", "user"])
def test_a_plainly_named_column_stays_on_one_side(name):
    splits = split(DATA.assign(**{name: ROWS // 5}))
    assert straddling(splits, ROWS // 5) == 0
    assert any(repr(name) in note for note in splits.notes)


def test_reply_trees_are_threads():
    replies = DATA.assign(id=ROWS + 1, parent_id=np.where(ROWS % 5, ROWS, None))
    assert straddling(split(replies), ROWS // 5) == 0


@pytest.mark.parametrize("threads", [ROWS // 200, ROWS], ids=["too few", "all of one post"])
def test_authors_stand_in_for_useless_threads(threads):
    assert straddling(split(DATA.assign(thread=threads, author=ROWS // 5)), ROWS // 5) == 0


@pytest.mark.parametrize("authors", [ROWS // 200, np.maximum(ROWS, 390)])
def test_too_few_groups_fall_back_with_a_note(authors):
    splits = split(DATA.assign(speaker=authors))
    assert len(splits.test) == 60
    assert any("'speaker' has too few authors" in note for note in splits.notes)


def test_a_column_that_was_asked_for_is_never_passed_over():
    with pytest.raises(InputError, match="too few threads"):
        split(DATA.assign(room=ROWS // 200), context_columns={"thread": "room"})


def test_an_empty_name_turns_a_role_off(tmp_path):
    DATA.assign(thread=ROWS // 5).to_csv(tmp_path / "data.csv", index=False)
    assert not split(tmp_path / "data.csv", context_columns={"thread": ""}).training.context


def test_the_labels_are_not_taken_for_authors():
    splits = split(DATA.rename(columns={"label": "author"}), label_column="author")
    assert not splits.training.context


def test_thread_ids_may_restart_in_each_file():
    data = DATA.assign(thread=ROWS // 5, turn=ROWS % 5)
    other = data.assign(text=data["text"] + " again")
    splits = split(data, validation=other, test=other, whole_threads=True)
    assert (len(splits.training), len(splits.test)) == (400, 400)
    assert splits.test.context_columns == {"thread": "thread", "time": "turn"}


def test_the_order_of_dates_is_settled_before_the_split():
    dates = ["01/02/2024"] * 399 + ["01/31/2024"]
    splits = split(DATA.assign(thread=ROWS // 5, date=dates), whole_threads=True)
    assert splits.validation.day_first is False
