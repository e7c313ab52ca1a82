"""`emolens train`: a model from labelled rows."""

from emolens.cli import making, options
from emolens.cli.evaluate import LabelledFile


def train(
    data: LabelledFile,
    output: making.Output,
    architecture: making.Architecture = None,
    encoder: making.Encoder = None,
    validation: making.Validation = None,
    test: making.Test = None,
    config: making.Config = None,
    seed: making.Seed = None,
    resume: making.Resume = False,
    overwrite: making.Overwrite = False,
    json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    thread_column: options.ThreadColumn = None,
    author_column: options.AuthorColumn = None,
    time_column: options.TimeColumn = None,
    id_column: options.IdColumn = None,
    parent_column: options.ParentColumn = None,
    day_first: options.DayFirst = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on your own labels, and test it on rows it never saw."""
    import emolens
    from emolens.tables import ReadOptions

    making.quieten_libraries()
    with making.training_progress() as progress:
        result = emolens.train(
            data,
            output,
            architecture=architecture,
            encoder=encoder,
            validation=validation,
            test=test,
            config=config,
            seed=seed,
            text_column=text_column,
            label_column=label_column,
            thread_column=thread_column,
            author_column=author_column,
            time_column=time_column,
            id_column=id_column,
            parent_column=parent_column,
            day_first=day_first,
            options=ReadOptions(sheet, header, separator, encoding),
            resume=resume,
            overwrite=overwrite,
            on_note=making.note,
            on_progress=progress,
        )
    making.print_result(result, json=json)
