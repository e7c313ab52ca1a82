import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emolens.errors import InputError
from emolens.text.cells import as_text, is_blank
from emolens.text.fingerprints import fingerprints
from emolens.text.language import foreign_language, languages_of
from emolens.text.normalise import EMPHASIS, PIECE, spell
from emolens.text.sentences import sentence_spans
from emolens.text.windows import window_spans

PROSE = st.text(alphabet='ab .!?\n"。😀', max_size=200)


def spelled(text):
    words = {"so", "good", "god", "too", "to", "no", "please"}
    pieces = (piece for chunk in text.split() for piece in PIECE.finditer(chunk))
    return " ".join(word for piece in pieces for word in spell(piece, words.__contains__))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sooooo gooood", f"so {EMPHASIS} good {EMPHASIS}"),
        ("NOOO PLEASE", f"no {EMPHASIS} please {EMPHASIS}"),
        ("ok:) :-((( <3", "ok 🙂 🙁 ❤"),
        ("(see above): note:Done <30", "( see above ) : note : done < 30"),
        ("@sam_1 https://example.com/a:) me@example.com", "someone link me @ example . com"),
        ("can’t &amp; won't", "can ' t & won ' t"),
        ("bad!!!!!!😡👍🏽❤️", "bad ! ! ! 😡 👍 ❤"),
        ("1000000", "1000000"),
    ],
)
def test_normalising_keeps_what_carries_emotion(text, expected):
    assert spelled(text) == expected


@pytest.mark.parametrize("cell", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_cell_is_empty(cell):
    assert as_text(cell) == ""


def test_arrow_cells_are_unwrapped_and_array_rows_refused():
    assert list(map(as_text, pa.array(["x", None]))) == ["x", ""]
    with pytest.raises(InputError, match="ndarray"):
        as_text(np.array(["x"]))


def test_numbers_become_text_and_containers_are_refused():
    assert [as_text(1.0), as_text(0), as_text(False)] == ["1.0", "0", "False"]
    with pytest.raises(InputError, match="bytes"):
        as_text(b"hello")


@given(st.text(st.characters(codec=None)))
def test_cleaning_keeps_offsets_and_leaves_text_that_every_library_takes(text):
    cleaned = as_text(text)
    assert len(cleaned) == len(text)
    assert cleaned.encode().decode() == cleaned
    assert foreign_language(cleaned, {"en"}) != "en"


def test_invisible_characters_are_blank():
    assert is_blank(" \u200b\ufeff\n") and not is_blank(".")


def test_duplicates_ignore_case_spacing_and_punctuation_but_not_emoji():
    same, other, emoji, marks, dots = fingerprints(
        ["So  good!", "so “good”", "so good 😡", "?", "..."]
    )
    assert same == other
    assert len({same, emoji, marks, dots}) == 4


def test_a_smile_and_a_frown_are_not_duplicates():
    assert (
        len(set(fingerprints(["It came :)", "it came:-)", "It came :(", "It came :/", "It came"])))
        == 3
    )


def test_sentences():
    text = 'Dr. Lee paid 3.50 today. "Why?!" No\nidea\nNext line。次'
    assert [text[start:end] for start, end in sentence_spans(text)] == [
        "Dr. Lee paid 3.50 today.",
        '"Why?!"',
        "No\nidea",
        "Next line。",
        "次",
    ]


@given(PROSE, st.integers(3, 30))
def test_windows_fit_and_hold_every_character_once(text, limit):
    def count(texts):
        return [2 + len("".join(part.split())) for part in texts]

    windows = [text[start:end] for start, end in window_spans(text, limit, count)]
    assert "".join("".join(windows).split()) == "".join(text.split())
    assert all(tokens <= limit for tokens in count(windows))


def test_windows_end_with_sentences():
    text = "One two three. Four five. Six seven eight nine. Ten."
    spans = window_spans(text, 5, lambda texts: [len(part.split()) for part in texts])
    assert [text[a:b] for a, b in spans] == [
        "One two three. Four five.",
        "Six seven eight nine. Ten.",
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das Paket kam viel zu spät und war auch noch kaputt", "de"),
        ("No me gusta nada cómo me han tratado", "es"),
        ("Me gusta mucho este video", "es"),
        ("Je suis très déçue de cette commande", "fr"),
        ("Мне очень грустно", "ru"),
        ("我非常生气", "zh"),
        ("मुझे बहुत दुख है", "hi"),
        ("lol", None),
        ("Nice melt bra", None),
        ("ಠ_ಠ", None),
        ("😡😡", None),
        ("déjà vu all over again", None),
        ("The label said 易碎 but they threw it anyway", None),
        ("@jose_luis @maria_del_mar https://ejemplo.es/muy-bien wow", None),
    ],
)
def test_a_language_is_flagged_only_on_strong_evidence(text, language):
    assert foreign_language(text, {"en"}) == language


def test_a_model_accepts_the_languages_of_its_training_texts():
    german = "Ich habe heute den ganzen Tag auf das Paket gewartet"
    english = "I have been waiting for the parcel all day long"
    assert languages_of([german] * 3 + [english]) == ["de", "en"]
    assert languages_of(["ok", "42", "x y z"]) == []
    assert foreign_language(german, {"de"}) is None
    assert foreign_language(english, {"de"}) == "en"
