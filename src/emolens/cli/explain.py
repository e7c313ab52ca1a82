"""`emolens explain`: show which words give a text its emotion."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emolens.cli import options
from emolens.cli.console import print_json, printable, rich_console, say, show
from emolens.files import refuse_overwriting_input, written_aside

if TYPE_CHECKING:
    from emolens.explanation.results import Explanation, Heatmap

_FOR, _AGAINST = (255, 150, 30), (90, 160, 255)
_SHADES = " ░▒▓█"


def explain(
    *,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text to explain.")],
    label: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The label to explain; the predicted one by default."),
    ] = None,
    as_json: options.Json = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page.")
    ] = None,
    model: options.Model = "default",
    loading: options.Loading,
) -> None:
    """Show which words count for and against a text's emotion."""
    loaded = loading.load(model)
    explanation = loaded.explain(text, label=label)
    if report:
        refuse_overwriting_input(report, loaded.folder.iterdir())
        with written_aside(report) as draft:
            draft.write_text(explanation.to_html(), "utf-8")
        say(f"Wrote {report}.")
    if as_json:
        print_json(explanation.to_dict())
    else:
        _print(explanation)


def _print(explanation: "Explanation") -> None:
    from rich.text import Text

    from emolens.explanation.display import NOT_JUDGED, marked_runs, strongest_words

    prediction = explanation.prediction
    if explanation.label is None:
        show(NOT_JUDGED[prediction.status])
        return
    show(f"{prediction.label} {prediction.confidence:.2f}\n")
    runs = [(printable(run), _style(strength)) for run, strength in marked_runs(explanation)]
    console = rich_console()
    if console.is_terminal:
        console.print(Text.assemble(*runs))
    else:
        show(explanation.text)
    if strongest := strongest_words(explanation):
        score = prediction.scores[explanation.label]
        show(f"\nWords for (+) and against (-) {explanation.label} {score:.2f}")
        for word, _ in strongest:
            show(f"  {word.weight:+.3f}  {word.text}")
    if len(explanation.sentences) > 1:
        show("\nSentences")
        verdicts = [
            "not judged"
            if sentence.label is None
            else f"{sentence.label} {sentence.confidence:.2f}"
            for sentence in explanation.sentences
        ]
        width = max(map(len, verdicts))
        for verdict, sentence in zip(verdicts, explanation.sentences, strict=True):
            show(f"  {verdict:>{width}}  {sentence.text}")
    for heatmap in explanation.attention:
        _print_heatmap(heatmap)


def _style(strength: float) -> str:
    if not strength:
        return ""
    share = 0.25 + 0.75 * abs(strength)
    colour = (round(255 - (255 - part) * share) for part in (_FOR if strength > 0 else _AGAINST))
    return f"{'bold' if strength > 0 else 'underline'} black on rgb({','.join(map(str, colour))})"


def _print_heatmap(heatmap: "Heatmap") -> None:
    show("\nAttention that each row pays to each column, and the saliency of each word")
    highest = max(map(max, heatmap.weights)) or 1
    for token, row in zip(heatmap.tokens, heatmap.weights, strict=True):
        cells = "".join(2 * _SHADES[round(weight / highest * (len(_SHADES) - 1))] for weight in row)
        show(f"  {cells}  {token.saliency:.2f}  {token.text or '(marker)'}")
