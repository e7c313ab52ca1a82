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


class StudentSettings(Record):
    shape: Student
    assistant: str | None = None  # a student, trained earlier, that scores more texts for this one
    temperature: float
    schedule: Schedule


class Recipe(Record):
    lesson_window: int
    window: int
    packing: int
    variations: int
    student_source: str
    teacher: TeacherSettings
    students: dict[str, StudentSettings]


def read_recipe(path: Path) -> Recipe:
    return Recipe.model_validate(tomllib.loads(path.read_text("utf-8")))
