"""Trains one student on the lessons and exports it, still uncalibrated."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from emolens.runtime.manifest import Provenance
from emolens.training.examples import Examples
from emolens.training.export.folder import Exportable, write_folder
from emolens.training.students import new_student, softened, teach
from emolens.training.tasks import Classification
from recipes.bundled import sources
from recipes.bundled.hints import HintedClassification, Reference
from recipes.bundled.lessons import Lessons
from recipes.bundled.settings import Recipe
from recipes.bundled.sources import COLUMNS, LABEL_SETS, OUTPUTS


def train_student(recipe: Recipe, name: str, data: Path, work: Path) -> None:
    settings = recipe.students[name]
    torch.manual_seed(0)
    network, featuriser = new_student(recipe.student_source, settings.shape, COLUMNS)
    lessons = Lessons.load(work / "lessons")
    lessons = replace(lessons, repeats=lessons.repeats * recipe.lesson_repeats)
    lessons += Lessons.load(work / "new-lessons")
    features = featuriser.encode(lessons.texts)
    # A score for a whole text says too little of each of its windows.
    rows = np.flatnonzero(features.lengths <= recipe.lesson_window)
    training = Examples(
        features, rows, rows, softened(lessons.targets, OUTPUTS, settings.temperature)
    )
    validation_texts, validation_targets = sources.goemotions(data, "dev")
    task = Classification(
        training.repeated(lessons.repeats),
        Examples.of(validation_texts, validation_targets, featuriser, recipe.lesson_window),
        OUTPUTS,
        temperature=settings.temperature,
    )
    if hints := settings.hints:
        reference = Reference(hints)
        network.hint = torch.nn.Linear(network.encoder.width, reference.encoder.width)
        task = HintedClassification(**vars(task), reference=reference, weight=hints.weight)
    checkpoints = work / f"{name}-checkpoints"
    checkpoints.mkdir(exist_ok=True)
    history = teach(network, settings.shape, task, settings.schedule, checkpoints=checkpoints)
    print(name, len(task.training), "examples an epoch", *history, sep="\n", flush=True)
    network.hint = None  # only training needs it
    model = Exportable(
        network, featuriser, network.describe(recipe.student_source), recipe.lesson_window
    )
    manifest = write_folder(work / name, model, LABEL_SETS, validation_texts)
    provenance = Provenance(settings=settings.model_dump(), history=history)
    manifest.model_copy(update={"languages": ["en"], "provenance": provenance}).write(work / name)
