"""`emolens train` and `emolens tune`: a model from labelled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

import emolens
from emolens.cli import making, options


@dataclass(kw_only=True)
class Training:
    """The options of `train`, all of which `tune` takes too."""

    data: options.LabelledFile
    output: making.Output
    architecture: making.Architecture = None
    encoder: making.Encoder = None
    validation: making.Validation = None
    test: making.Test = None
    config: making.Config = None
    seed: making.Seed = None
    resume: making.Resume = False
    overwrite: making.Overwrite = False
    json: options.Json = False
    text_column: options.TextColumn = None
    label_column: options.LabelColumn = None
    context: options.Context
    reading: options.Reading

    def run(self, function: Callable[..., Any], **search: Any) -> None:
        keywords = vars(self) | vars(self.context) | search
        del keywords["json"], keywords["context"], keywords["reading"]
        with making.training_progress() as progress:
            result = function(
                **keywords,
                options=self.reading.options(),
                on_note=making.note,
                on_progress=progress,
            )
        making.print_result(result, json=self.json)


def train(training: Training) -> None:
    """Train a model on your own labels, and test it on rows it never saw."""
    making.quieten_libraries()
    training.run(emolens.train)


def tune(
    training: Training,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="Settings to try; 24 by default.")
    ] = None,
    sampler: Annotated[
        str | None, Option(metavar="NAME", help="tpe (default), whale, plain-whale or random.")
    ] = None,
    trial_epochs: Annotated[
        int | None, Option(min=1, metavar="N", help="Shorten each trial to this many epochs.")
    ] = None,
) -> None:
    """Search an architecture's settings on validation rows, then train with the best."""
    making.quieten_libraries()
    training.run(emolens.tune, trials=trials, sampler=sampler, trial_epochs=trial_epochs)
