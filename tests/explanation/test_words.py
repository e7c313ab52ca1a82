from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emolens.explanation.words import without, word_spans


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't, won’t 'go'.", ["I", "can't", "won’t", "go"]),
        ("awful service!!😡😡 what?! :-(", ["awful", "service", "!!", "😡😡", "what", "?!", ":-("]),
        ("👍🏽 ❤️you 🤦‍♀️ 🇫🇷", ["👍🏽", "❤️", "you", "🤦‍♀️", "🇫🇷"]),
        ("@sam see https://a.test/b?c #sad", ["@sam", "see", "https://a.test/b?c", "sad"]),
        ("मैं बहुत दुखी हूँ।", ["मैं", "बहुत", "दुखी", "हूँ"]),
        ("我很sad。", ["我", "很", "sad"]),
        ("cafe\u0301s ...", ["cafe\u0301s"]),
    ],
)
def test_words_are_what_a_reader_would_point_at(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words


@given(st.text())
@settings(derandomize=True, database=None, deadline=None)
def test_words_are_in_order_and_never_overlap(text):
    spans = word_spans(text)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


@pytest.mark.parametrize(
    ("text", "word", "rest"),
    [
        ("not happy", "not", "happy"),
        ("I am not happy", "not", "I am happy"),
        ("so happy, really", "happy", "so, really"),
        ("good😡bad", "😡", "good bad"),
        ("我很好", "很", "我好"),
        ("yay", "yay", ""),
    ],
)
def test_a_removed_word_leaves_no_trace(text, word, rest):
    start = text.index(word)
    assert without(text, start, start + len(word)) == rest
