"""The typed form of recipe.toml."""

import tomllib
from pathlib import Path

from emolens.runtime.manifest import Record
from emolens.training.schedule import Schedule
from emolens.training.students import Student


class TeacherSettings(Record):
    encoder: str
    seeds: list[int]
    schedule: Schedule


class HintSettings(Record):
    encoder: str
    layers: int
    weight: float


class StudentSettings(Record):
    shape: Student
    hints: HintSettings | None = None
    temperature: float
    schedule: Schedule


class Recipe(Record):
    lesson_window: int
    window: int
    packing: int
    variations: int
    lesson_repeats: int
    student_source: str
    teacher: TeacherSettings
    assistant: TeacherSettings
    students: dict[str, StudentSettings]


def read_recipe(path: Path) -> Recipe:
    return Recipe.model_validate(tomllib.loads(path.read_text("utf-8")))
