"""`tune`: searches an architecture's settings on the validation rows, then trains the winner."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from emolens.errors import InputError
from emolens.training.architectures import architecture_named
from emolens.training.config import Search, TrainConfig
from emolens.training.finishing import TrainingResult, data_fingerprint
from emolens.training.loop import Diverged, Progress
from emolens.training.output import checkpoint_folder
from emolens.training.pipeline import prepare, train_splits
from emolens.training.samplers import sampler_named, search_space
from emolens.training.splits import Splits


def tune_splits(
    splits: Splits,
    config: TrainConfig,
    output: Path,
    search: Search,
    *,
    resume: bool = False,
    overwrite: bool = False,
    on_note: Callable[[str], None] | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Search, then train with the best settings. The test rows are scored once, at the end."""
    run = [data_fingerprint(splits), config.model_dump(), search.model_dump()]
    checkpoints = checkpoint_folder(output, run, resume=resume, overwrite=overwrite)
    study = run_study(splits, config, search, checkpoints / "study.journal", progress)
    chosen = ", ".join(
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in study.best_params.items()
    )
    note = f"Best of {search.trials} trials: {chosen} (validation score {study.best_value:.4f})."
    if on_note:
        on_note(note)
    noted = replace(splits, notes=[*splits.notes, note])
    return train_splits(
        noted, _with(config, study.best_params), output, checkpoints=checkpoints, progress=progress
    )


def run_study(
    splits: Splits,
    config: TrainConfig,
    search: Search,
    journal: Path | None = None,
    progress: Progress | None = None,
) -> optuna.Study:
    """Run the trials that the file `journal` does not hold yet. What `config` sets stays fixed."""
    ranges = architecture_named(config.architecture, config.settings).search_space
    fixed = {f"{part}.{key}" for part in ("settings", "schedule") for key in getattr(config, part)}
    space = search_space({name: values for name, values in ranges.items() if name not in fixed})
    if not space:
        raise InputError(
            f"Nothing to tune: expected a configuration that leaves one of "
            f"these open: {', '.join(ranges)}."
        )
    storage = JournalStorage(JournalFileBackend(str(journal))) if journal else None
    study = optuna.create_study(
        storage=storage, study_name="emolens", direction="maximize", load_if_exists=True
    )
    finished = len(study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]))
    study.sampler = sampler_named(
        search.sampler, space, trials=search.trials, seed=config.seed, finished=finished
    )
    shortened = {"schedule.epochs": search.trial_epochs} if search.trial_epochs else {}
    for number in range(finished, search.trials):
        if progress:
            progress(number / search.trials, f"Trial {number + 1} of {search.trials}")
        trial = study.ask(space)
        study.tell(trial, _validation_score(splits, _with(config, trial.params | shortened)))
    return study


def _validation_score(splits: Splits, config: TrainConfig) -> float:
    architecture, model, job = prepare(splits, config)
    try:
        history = architecture.fit(model, job) or [
            job.classification(model).validate(model.network)
        ]
    except Diverged:
        return 0.0
    return max(epoch["validation_score"] for epoch in history)


def _with(config: TrainConfig, values: Mapping[str, Any]) -> TrainConfig:
    """`config` with `values` set, by keys such as "schedule.batch_size"."""
    parts = {"settings": dict(config.settings), "schedule": dict(config.schedule)}
    for name, value in values.items():
        part, key = name.split(".")
        parts[part][key] = value
    return config.model_copy(update=parts)
