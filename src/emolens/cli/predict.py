"""`emolens predict`: score texts, a table or a stream of lines."""

from typing import Annotated

import typer

from emolens.cli import options
from emolens.cli.console import print_json


def predict(
    texts: Annotated[list[str], typer.Argument()], model: options.Model = "default"
) -> None:
    """Tell which emotions texts express."""
    import emolens

    for prediction in emolens.load(model).predict(texts):
        print_json(prediction.to_dict())
