"""The papers' cleaning and weights, on examples small enough to work by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from emolens.runtime.featurisers.gated import Gate, GatedFeaturiser
from emolens.runtime.featurisers.words import WordFeaturiser
from emolens.tables.labelled import Labelled
from emolens.text.cells import as_text
from emolens.text.cleaning.cleaner import Cleaner, pieces
from emolens.text.cleaning.lemmas import LemmaCleaner
from emolens.text.cleaning.plain import all_words, content_words, standard_words
from emolens.training.architectures.cbiga import category_weights

TEXTS = ["I feel so happy :)", "I feel sad, not happy", "omg I don't feel sad!!"]
BITS = ["not", "good", "don’t", "omg", ":)", "@sam", "😡", "sooo", "&amp;", " ", " ", "'", ",", "é"]
ANY_TEXT = st.lists(st.sampled_from(BITS) | st.text(max_size=4)).map("".join).map(as_text)


def spelled(cleaner, text):
    return " ".join(word.text for word in cleaner.words(text))


@pytest.fixture(scope="module")
def lemmas():
    return LemmaCleaner()


@pytest.fixture(scope="module")
def subwords():
    """Byte-level, as RoBERTa's is."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    return tokenizer


@pytest.fixture(scope="module", params=["all", "content", "lemmas", "gated", "ungated"])
def featuriser(request, subwords):
    if "gated" not in request.param:
        return WordFeaturiser.fit(TEXTS, request.param, weighted=True, tagged=True)
    made = GatedFeaturiser(subwords)
    if request.param == "gated":
        made.fit_gate(TEXTS, 2)
    return made


@pytest.mark.parametrize(
    ("clean", "expected"),
    [
        (all_words, "omg i can not take the rain ! 🙁 😡 sad"),
        (content_words, "omg not take rain sad"),
        (standard_words, "oh my god I can't take the rain ! sad"),
    ],
)
def test_plain_cleaning(clean, expected):
    text = "@sam OMG, I can’t take the rain!!! :( 😡 &amp; #sad https://example.com/a"
    assert spelled(Cleaner(clean), text) == expected


def test_vowel_signs_stay_in_their_word():
    assert spelled(Cleaner(standard_words), "मैं खुश हूँ") == "मैं खुश हूँ"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The car is not good", "car bad"),
        ("I wasn't very happy", "unhappy"),
        ("it isn&#39;t good", "bad"),
        ("never sure", "unsure"),
        ("No, good film", "not good film"),
        ("it is not a table", "not table"),
        ("not even close", "not even close"),
        ("coooool BALL", "cool ball"),
        ("missed it :(((", "miss sad"),
        ("😡", "pout face"),
        ("omggg thx", "oh god thanks"),
        ("the children saw 3 cafés #blessed @sam www.example.com $$", "child see cafe bless"),
        ("of the 42 %", ""),
    ],
)
def test_lemma_cleaning(lemmas, text, expected):
    assert spelled(lemmas, text) == expected


def test_tags_and_places_survive_the_rewriting(lemmas):
    text = "Dogs quickly ran, and were not happy"
    assert [(w.text, w.tag, text[w.start : w.end]) for w in lemmas.located(text)] == [
        ("dog", "NNS", "Dogs"),
        ("quickly", "RB", "quickly"),
        ("run", "VBD", "ran"),
        ("unhappy", "JJ", "not happy"),
    ]


def test_tfidf_weights():
    fitted = WordFeaturiser.fit(["cat dog", "cat dog", "cat"], weighted=True)
    features = fitted.encode(["cat dog dog emu yak", "dog"])
    cat, dog, unseen = 1, math.log(4 / 3) + 1, math.log(4) + 1
    raw = np.array([cat, 2 * dog, 2 * dog, unseen, unseen])
    assert features.tokens["ids"].tolist() == [1, 2, 2, 0, 0, 2]
    np.testing.assert_allclose(features.tokens["weights"], [*raw / raw.mean(), 1], rtol=1e-6)


def test_category_weights():
    texts = ["cat dog dog", "cat dog", "cat", "cat"]
    rows = Labelled(texts, np.eye(2, dtype=bool)[[0, 0, 1, 1]], ["a", "b"], False, np.arange(4))
    telling = 2 + (0.75 * math.log(0.75) + 0.25 * math.log(0.25)) / math.log(2)
    np.testing.assert_allclose(category_weights(WordFeaturiser.fit(texts), rows), [1, 1, telling])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("i do not feel calm bold or glad", "not calm bold glad"),
        ("i didn't feel calm bold brave glad", "didn't calm bold brave glad"),
        ("i do feel calm or glad", "feel calm or glad"),  # topped up by score, in order
        ("i feel feel calm bold glad", "feel feel calm bold glad"),  # the count multiplies
        ("i do", "i do"),
    ],
)
def test_gate_drops_common_words(text, kept):
    gate = Gate(3.5, 99, {"i": 99, "do": 80, "not": 70, "didn't": 70, "feel": 30, "or": 20})
    words = Cleaner(standard_words).words(text)
    assert " ".join(word.text for word, _ in gate.passing(words)) == kept


def test_gate_scales_every_subword_of_a_word(subwords):
    gated = GatedFeaturiser(subwords, Gate(3.5, 99, {"feel": 49}))
    features = gated.encode(["feel zq"])
    feel, unseen = (0.5 + 1 / (1 + math.exp(3.5 - math.log(n) - 1)) for n in (2, 100))
    assert features.tokens["ids"].tolist() == subwords.encode(" feel zq").ids
    np.testing.assert_allclose(features.tokens["gate"], [1, feel, *[unseen] * 3, 1], rtol=1e-6)
    assert gated.offsets("feel  zq") == [(0, 0), (0, 4), *[(6, 8)] * 3, (0, 0)]


@given(text=ANY_TEXT, other=ANY_TEXT)
def test_any_text_has_finite_features_of_its_own_and_offsets_to_match(featuriser, text, other):
    alone, together = featuriser.encode([text]), featuriser.encode([text, other])
    offsets = featuriser.offsets(text)
    assert len(offsets) == alone.lengths[0] > 0
    assert all(0 <= start <= end <= len(text) for start, end in offsets)
    for name, values in alone.tokens.items():
        assert np.isfinite(values).all()
        np.testing.assert_array_equal(together.tokens[name][: len(values)], values)


def test_saved_featuriser_gives_the_same_features(featuriser, tmp_path):
    loaded = type(featuriser).load(tmp_path, featuriser.save(tmp_path))
    np.testing.assert_equal(loaded.encode(TEXTS).tokens, featuriser.encode(TEXTS).tokens)
    assert len(loaded.encode([])) == 0


@given(st.text("xXDdaoOTw", min_size=1, max_size=5))
def test_a_run_of_letters_is_split_the_same_alone_as_before_a_stop(chunk):
    assert list(pieces(chunk)) == list(pieces(f"{chunk},"))[:-1]
