"""`emolens import`: a Hugging Face classifier as a model folder."""

from typing import Annotated

from typer import Argument

import emolens
from emolens.cli import making
from emolens.cli.console import say


def import_model(
    source: Annotated[str, Argument(metavar="HUB_ID_OR_FOLDER", help="A sequence classifier.")],
    output: making.Output,
    overwrite: making.Overwrite = False,
) -> None:
    """Convert a Hugging Face classifier, keeping its scores."""
    making.quieten_libraries()
    model = emolens.import_model(source, output, overwrite=overwrite)
    scoring = "sigmoid" if model.multi_label else "softmax"
    say(f"Wrote {model.source} ({len(model.labels)} labels, {scoring}).")
