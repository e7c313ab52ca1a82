"""`emolens calibrate`: adapt a ready model to a few hundred labelled rows."""

from emolens.cli import making, options
from emolens.cli.evaluate import LabelledFile


def calibrate(
    data: LabelledFile,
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
    sheet: options.Sheet = None,
    header: options.Header = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
) -> None:
    """Adapt a ready model to your labels in seconds, without PyTorch."""
    import emolens
    from emolens.tables import ReadOptions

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
        options=ReadOptions(sheet, header, separator, encoding),
        overwrite=overwrite,
        on_note=making.note,
    )
    making.print_result(result, json=json)
