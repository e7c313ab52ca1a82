"""`emolens calibrate`: adapt a ready model to a few hundred labelled rows."""

import emolens
from emolens.cli import making, options


def calibrate(
    *,
    data: options.LabelledFile,
    output: making.Output,
    model: options.Model = "default",
    test: making.Test = None,
    seed: making.Seed = None,
    overwrite: making.Overwrite = False,
    json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    thread_column: options.ThreadColumn = None,
    author_column: options.AuthorColumn = None,
    reading: options.Reading,
) -> None:
    """Adapt a ready model to your labels in seconds, without PyTorch."""
    result = emolens.calibrate(
        data,
        output,
        model=model,
        test=test,
        seed=seed or 0,
        text_column=text_column,
        label_column=label_column,
        thread_column=thread_column,
        author_column=author_column,
        options=reading.options(),
        overwrite=overwrite,
        on_note=making.note,
    )
    making.print_result(result, json=json)
