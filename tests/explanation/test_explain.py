import json
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import emolens
from emolens.cli import main
from emolens.explanation.occlusion import PASSAGE_WORDS
from emolens.runtime.graph import Graph

PLAIN = "The parcel was sent from the depot on Monday. "


@pytest.fixture(scope="module")
def model():
    return emolens.load()


def weights(explanation):
    return {word.text: word.weight for word in explanation.words}


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["explain", *arguments])
    return stop.value.code, *capsys.readouterr()


def test_a_weight_is_how_far_the_score_falls_without_the_word(model):
    explanation = model.explain("I am so scared today")
    whole, rest = model.predict(["I am so scared today", "I am so today"])
    scared = explanation.words[3]
    assert (explanation.label, explanation.prediction.label) == ("fear", "fear")
    assert (scared.text, scared.start, scared.end) == ("scared", 8, 14)
    expected = {label: whole.scores[label] - rest.scores[label] for label in model.labels}
    assert scared.weights == pytest.approx(expected, abs=1e-4)
    assert scared.weight == scared.weights["fear"] == max(weights(explanation).values())


@pytest.mark.parametrize("name", ["default", "fast"])
@pytest.mark.parametrize("text", ["not happy", "I am not happy"])
def test_not_counts_against_joy(name, text):
    assert weights(emolens.load(name).explain(text, label="joy"))["not"] < -0.1


def test_offsets_point_into_the_original_text(model):
    text = "  İ\x00 SOOO happy\ud83d 🎉\r\n&amp; ﬁne!"
    explanation = model.explain(text)
    assert list(weights(explanation)) == ["İ", "SOOO", "happy", "🎉", "ﬁne", "!"]
    assert all(text[word.start : word.end] == word.text for word in explanation.words)


def test_a_long_text_shows_the_sentence_and_the_word_that_matter(model):
    text = PLAIN * 30 + "I am absolutely furious."
    explanation = model.explain(text, label="anger")
    assert [sentence.label for sentence in explanation.sentences] == ["neutral"] * 30 + ["anger"]
    last = explanation.sentences[-1]
    assert text[last.start : last.end] == last.text == "I am absolutely furious."
    assert max(explanation.words, key=lambda word: word.weight).text == "furious"


@pytest.mark.parametrize(
    ("text", "status"),
    [(None, "empty"), ("本当に悲しい", "unsupported_language"), ("a " * 500_001, "too_long")],
    ids=["missing", "foreign", "huge"],
)
def test_a_text_that_is_not_judged_is_not_explained(model, text, status):
    explanation = model.explain(text)
    assert (explanation.prediction.status, explanation.label) == (status, None)
    assert explanation.words == explanation.sentences == []
    assert "The text is" in explanation.to_html()


def test_a_text_with_no_words_is_still_judged(model):
    explanation = model.explain("...")
    assert (explanation.prediction.status, explanation.words) == ("ok", [])


def test_the_work_is_a_bounded_multiple_of_a_predictions_at_any_length(monkeypatch):
    model, tokens, graph_run = emolens.load("fast"), [], Graph.run

    def counted_run(self, inputs, outputs):
        tokens.append(inputs["ids"].size)
        return graph_run(self, inputs, outputs)

    def work(function, text):
        tokens.clear()
        function(text)
        return sum(tokens)

    monkeypatch.setattr(Graph, "run", counted_run)
    twenty = PLAIN * 2 + "How sad!"
    assert work(model.explain, twenty) <= 30 * work(model.predict, twenty)
    for unit in (PLAIN, "and on and on it goes ", "😂😭" * 4):
        assert work(model.explain, unit * 100) <= (PASSAGE_WORDS + 3) * work(
            model.predict, unit * 100
        )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_markup_in_texts_and_labels_stays_text(model):
    text, label = "I am so happy <script>alert(1)</script> with it. It is the <b>best</b>!", "<i>"
    explanation = model.explain(text)
    prediction = replace(explanation.prediction, label=label)
    explanation = replace(explanation, label=label, prediction=prediction)
    for page in map(Page, (explanation.to_html(), explanation._repr_html_())):
        assert not page.tags & {"script", "b", "i"}
        assert text in page.text
        assert label in page.text
    assert "html" not in Page(explanation._repr_html_()).tags


def test_the_command_gives_json_and_a_page(model, capsys, tmp_path):
    report = tmp_path / "why.html"
    code, out, _ = run(capsys, "not happy", "--label", "joy", "--json", "--report", str(report))
    explanation = model.explain("not happy", label="joy")
    assert (code, json.loads(out)) == (0, explanation.to_dict())
    assert report.read_text("utf-8") == explanation.to_html()


def test_the_command_colours_a_terminal_and_signs_its_weights(capsys, monkeypatch):
    text = "I am so happy [bold] \u202e. It is fine."
    _, piped, _ = run(capsys, text)
    assert "\x1b" not in piped
    assert "  +0." in piped
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    _, coloured, _ = run(capsys, text)
    assert "mhappy\x1b[0m" in coloured
    assert "\u202e" not in piped + coloured
    assert "[bold]" in piped


def test_an_unknown_label_lists_the_known_ones(capsys):
    code, _, error = run(capsys, "yay", "--label", "glee")
    assert code == 2
    assert "Choose from: anger" in error


def test_explaining_needs_no_pytorch():
    code = "import sys, emolens; emolens.load().explain('yay'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
