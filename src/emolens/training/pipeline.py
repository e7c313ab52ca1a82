"""From checked splits to a calibrated, tested model folder, for any architecture."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list

from emolens.runtime.manifest import LabelSet, Provenance
from emolens.runtime.model import emolens_model, load
from emolens.text.language import languages_of
from emolens.training.architectures import architecture_named
from emolens.training.architectures.base import Architecture, Job
from emolens.training.config import TrainConfig
from emolens.training.export.folder import Exportable
from emolens.training.finishing import LABEL_SET_NAME, TrainingResult, data_fingerprint, finish
from emolens.training.loop import History, Progress, new_accelerator
from emolens.training.output import checkpoint_folder, new_model
from emolens.training.splits import Splits


def prepare(splits: Splits, config: TrainConfig) -> tuple[Architecture, Exportable, Job]:
    """The configured architecture, its untrained model, and the job of fitting it."""
    architecture = architecture_named(config.architecture, config.settings)
    training = splits.training
    torch.manual_seed(config.seed)
    model = architecture.build(training)
    label_set = LabelSet.uncalibrated(training.labels, multi_label=training.multi_label)
    job = Job(
        training, splits.validation, label_set, config, config.balance or architecture.balance
    )
    return architecture, replace(model, precision=config.precision or model.precision), job


def train_splits(
    splits: Splits,
    config: TrainConfig,
    output: Path,
    *,
    resume: bool = False,
    overwrite: bool = False,
    checkpoints: Path | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Train on `splits` as they are, and put the model at `output`.

    `checkpoints` is a folder that the caller has already claimed for this run.
    """
    architecture, model, job = prepare(splits, config)
    run = [data_fingerprint(splits), config.model_dump()]
    with new_accelerator().main_process_first():
        checkpoints = checkpoints or checkpoint_folder(
            output, run, resume=resume, overwrite=overwrite
        )
    job = replace(job, checkpoint=checkpoints / "training.pt", progress=progress)
    history = architecture.fit(model, job)
    result: list[TrainingResult | None] = [None]
    if PartialState().is_main_process:
        if progress:
            progress(1.0, "Exporting, calibrating and testing")
        with new_model(output, checkpoints) as draft:
            _export(draft, architecture, model, job, history, splits)
            origin = f"Trained with emolens {version('emolens')}, as `{config.architecture}`."
            source = config.settings.get("encoder") or model.architecture.settings.get("source")
            parent = emolens_model(source) if source else None
            seen = job.training.texts
            evaluation = finish(draft, output.name, origin, splits, seen=seen, parent=parent)
        result = [TrainingResult.of(output, evaluation, splits)]
    return broadcast_object_list(result)[0]


def _export(
    draft: Path,
    architecture: Architecture,
    model: Exportable,
    job: Job,
    history: History,
    splits: Splits,
) -> None:
    manifest = architecture.write(draft, model, job)
    # On the exported graph's own logits, so that rounding to int8 is calibrated too.
    logits = architecture.logits(load(draft), job.validation)
    label_set = architecture.calibrate(job.label_set, logits, job.validation.targets)
    settings = job.config.model_dump(exclude_none=True)
    settings["balance"] = job.balance
    settings["settings"] = architecture.model_dump(exclude={"encoder"})
    if source := model.architecture.settings.get("source"):
        settings["settings"]["encoder"] = source
    provenance = Provenance(
        data_fingerprint=data_fingerprint(splits), settings=settings, history=history
    )
    update = {
        "label_sets": {LABEL_SET_NAME: label_set},
        "languages": languages_of(job.training.texts),
        "provenance": provenance,
    }
    manifest.model_copy(update=update).write(draft)
