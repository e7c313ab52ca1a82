"""`train`: from labelled rows to a calibrated model and a true estimate of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from emolens.files import StrPath
from emolens.runtime.model import emolens_model
from emolens.tables import ReadOptions
from emolens.tables.roles import role_names
from emolens.training import require_training
from emolens.training.architectures import architecture_named
from emolens.training.config import ConfigSource, Search, train_config, validated
from emolens.training.finishing import TrainingResult
from emolens.training.output import checked_output
from emolens.training.reading import read_splits
from emolens.training.splits import unseen_by


def train(
    data: Any,
    output: StrPath,
    *,
    architecture: str | None = None,
    encoder: str | None = None,
    validation: Any = None,
    test: Any = None,
    config: ConfigSource = None,
    seed: int | None = None,
    text_column: str | None = None,
    label_column: str | list[str] | None = None,
    thread_column: str | None = None,
    author_column: str | None = None,
    time_column: str | None = None,
    id_column: str | None = None,
    parent_column: str | None = None,
    day_first: bool | None = None,
    options: ReadOptions | None = None,
    search: Search | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_note: Callable[[str], None] | None = None,
    on_progress: Callable[[float, str], None] | None = None,
) -> TrainingResult:
    """Check and split `data`, train, calibrate, export to the folder `output`, and test.

    Args:
        data: A path or a data frame with texts and labels.
        architecture: "encoder" by default; docs/training.md lists the others.
        encoder: "default", "fast", or a Hugging Face id or folder. By default it suits the
            data's language.
        validation: Rows for early stopping and calibration; held out of `data` by default.
        test: Rows for the final figures; held out of `data` by default.
        config: A TOML file, or a mapping of the same keys.
        thread_column: With the next four, what keeps a thread, else an author, on one side of
            the split, and a conversation model's context. Plainly named columns are found
            without being given; "" says that there is none.
        day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
        options: How to read the files, where that cannot be seen from them.
        search: Set by `tune`.
        resume: Go on from the checkpoint that an interrupted run left beside `output`.
        overwrite: Replace an existing model, once the new one is finished.
        on_note: Told each finding of the data check, before training starts.
        on_progress: Told the share of training that is done, and what is going on.
    """
    require_training()
    settings = train_config(config, architecture=architecture, encoder=encoder, seed=seed)
    folder = checked_output(output, [data, validation, test, config], overwrite=overwrite)
    splits = read_splits(
        data,
        settings,
        validation=validation,
        test=test,
        text_column=text_column,
        label_column=label_column,
        context_columns=role_names(
            thread_column, author_column, time_column, id_column, parent_column
        ),
        day_first=day_first,
        options=options,
        whole_threads=architecture_named(settings.architecture, settings.settings).reads_context,
    )
    if source := settings.settings.get("encoder"):
        splits = unseen_by(emolens_model(source), splits)
    splits.tell(on_note)

    # Imported last, so that bad input is refused without waiting for the rest.
    from emolens.training.pipeline import train_splits
    from emolens.training.tuning import tune_splits

    run = partial(tune_splits, search=search, on_note=on_note) if search else train_splits
    return run(splits, settings, folder, resume=resume, overwrite=overwrite, progress=on_progress)


def tune(
    data: Any,
    output: StrPath,
    *,
    trials: int | None = None,
    sampler: str | None = None,
    trial_epochs: int | None = None,
    **options: Any,
) -> TrainingResult:
    """`train`, with the settings that do best on the validation rows.

    Args:
        trials: How many settings to try; 24 by default.
        sampler: "tpe" (the default), "whale", "plain-whale" or "random".
        trial_epochs: Shorten each trial to this many epochs.
        **options: Those of `train`. What `config` sets is not searched.
    """
    fields = {"trials": trials, "sampler": sampler, "trial_epochs": trial_epochs}
    given = {name: value for name, value in fields.items() if value is not None}
    return train(data, output, search=validated(Search, given, "the search"), **options)
