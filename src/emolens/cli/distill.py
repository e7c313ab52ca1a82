"""`emolens distill`: a small model that learns from a large one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import emolens
from emolens.cli import making, options
from emolens.cli.console import print_json, say, show


def distill(
    *,
    data: Annotated[Path, Argument(metavar="FILE", help="Texts; they need no labels.")],
    teacher: Annotated[str, Option(metavar="FOLDER", help="The model to learn from.")],
    output: making.Output,
    encoder: making.Encoder = None,
    config: making.Config = None,
    resume: making.Resume = False,
    overwrite: making.Overwrite = False,
    json: options.Json = False,
    text_column: options.TextColumn = None,
    reading: options.Reading,
) -> None:
    """Teach a small, fast model a large one's scores, from unlabelled text."""
    making.quieten_libraries()
    with making.training_progress() as progress:
        result = emolens.distill(
            data,
            output,
            teacher=teacher,
            encoder=encoder,
            config=config,
            text_column=text_column,
            options=reading.options(),
            resume=resume,
            overwrite=overwrite,
            on_note=making.note,
            on_progress=progress,
        )
    if json:
        print_json(result.to_dict(), indent=2)
    else:
        show(
            f"Agrees with the teacher on {result.agreement:.1%} of {result.test_texts:,} new texts."
        )
    say(f"Wrote {result.model.source}.")
