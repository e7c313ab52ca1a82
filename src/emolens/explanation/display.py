"""What to mark in an explanation, and its HTML."""

from emolens.explanation.results import Explanation, Word

NOT_JUDGED = {
    "empty": "The text is empty.",
    "unsupported_language": "The text is in a language that this model does not read.",
    "too_long": "The text is too long to judge.",
}

# Marks are relative to the strongest word, but never to less than this: noise stays unmarked.
_SMALLEST_SCALE = 0.02
_WEAKEST_MARK = 0.1
_LISTED_WORDS = 10


def marked_runs(explanation: Explanation) -> list[tuple[str, float]]:
    """The whole text in runs, each with a signed strength: at most 1, and 0 for no mark."""
    runs, position = [], 0
    for word, strength in _marked_words(explanation):
        runs += [(explanation.text[position : word.start], 0.0), (word.text, strength)]
        position = word.end
    return [*runs, (explanation.text[position:], 0.0)]


def strongest_words(explanation: Explanation) -> list[tuple[Word, float]]:
    """The few words that count most, for or against, each with its signed strength."""
    return sorted(_marked_words(explanation), key=lambda pair: -abs(pair[1]))[:_LISTED_WORDS]


def render_html(explanation: Explanation, *, whole_page: bool) -> str:
    from emolens.reports.page import render

    return str(
        render(
            "explanation_page.html" if whole_page else "explanation.html",
            explanation=explanation,
            runs=marked_runs(explanation),
            strongest=strongest_words(explanation),
            not_judged=NOT_JUDGED.get(explanation.prediction.status),
        )
    )


def _marked_words(explanation: Explanation) -> list[tuple[Word, float]]:
    scale = max([_SMALLEST_SCALE, *(abs(word.weight) for word in explanation.words)])
    strengths = ((word, word.weight / scale) for word in explanation.words)
    return [(word, strength) for word, strength in strengths if abs(strength) >= _WEAKEST_MARK]
