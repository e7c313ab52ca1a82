"""A prediction drawn as bars."""

import os
import sys
from typing import TYPE_CHECKING

import typer

from emolens.cli.console import printable

if TYPE_CHECKING:
    from emolens.runtime.results import Prediction

_BAR_WIDTH = 24
_SHOWN_LABELS = 7
_SHOWN_CHARACTERS = 200
_REASONS = {
    "empty": "there is no text",
    "unsupported_language": "the model does not read this language; --language any scores it",
    "too_long": "the text has more than a million characters",
}


def draw_prediction(text: str, prediction: "Prediction") -> str:
    """Return the text, then its highest scores as bars, with a mark on the labels that hold."""
    encoding = sys.stdout.encoding or "utf-8"
    is_unicode = encoding.lower().startswith("utf")
    block, mark = ("█", "✓") if is_unicode else ("#", "*")
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    heading = " ".join(text.split())
    if len(heading) > _SHOWN_CHARACTERS:
        heading = f"{heading[: _SHOWN_CHARACTERS - 3]}..."
    lines = [printable(heading)]
    if prediction.label is None:
        lines.append(f"  {prediction.status}: {_REASONS[prediction.status]}")

    scores, held = prediction.scores, prediction.labels
    ranked = sorted(scores, key=lambda label: (label not in held, -scores[label]))
    shown = ranked[: max(_SHOWN_LABELS, len(held))]
    width = max(map(len, shown), default=0)
    for label in shown:
        bar = block * round(scores[label] * _BAR_WIDTH)
        row = f"{mark if label in held else ' '} {printable(label):<{width}} {scores[label]:4.0%}"
        line = f"{row} {bar}".rstrip()
        lines.append(typer.style(line, fg="cyan", bold=True) if styled and label in held else line)
    return "\n".join(lines).encode(encoding, "replace").decode(encoding)
