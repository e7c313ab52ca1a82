"""Builds the bundled models, one step at a time. README.md here describes the steps."""

import argparse
import json
from pathlib import Path

from emolens.runtime.model import BUNDLED_FOLDER
from recipes.bundled.assistant import assistant_lessons, new_texts
from recipes.bundled.finish import calibrate_student, describe, report
from recipes.bundled.lessons import Lessons, banned_fingerprints, teacher_lessons
from recipes.bundled.settings import read_recipe
from recipes.bundled.student import train_student
from recipes.bundled.teacher import score_pool

parser = argparse.ArgumentParser(prog="python -m recipes.bundled", description=__doc__)
STEPS = ["teacher", "lessons", "assistant", "student", "validate", "ship"]
parser.add_argument("step", choices=STEPS)
parser.add_argument("name", nargs="?", default="default", help="which student")
parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
parser.add_argument("--work", type=Path, required=True, help="where steps leave their results")
parser.add_argument("--recipe", type=Path, default=Path(__file__).with_name("recipe.toml"))
parser.add_argument("--exclude", type=Path, help="texts never to train on, one a line")
parser.add_argument("--cases", type=Path, help="behaviour checks to report in the card")
arguments = parser.parse_args()
recipe, data, work = read_recipe(arguments.recipe), arguments.data, arguments.work
work.mkdir(parents=True, exist_ok=True)
own_teacher = work / "teacher.npz"
teacher = own_teacher if own_teacher.exists() else data / "pool" / "teacher.npz"

match arguments.step:
    case "teacher":
        score_pool(recipe.teacher, data, own_teacher)
    case "lessons":
        excluded = arguments.exclude.read_text("utf-8").splitlines() if arguments.exclude else []
        banned = banned_fingerprints(data, excluded)
        lessons = teacher_lessons(data, teacher, banned)
        lessons.save(work / "lessons")
        texts = new_texts(lessons, recipe.variations, data, recipe.student_source, banned)
        (work / "new-texts.json").write_text(json.dumps(texts))
    case "assistant":
        lessons = Lessons.load(work / "lessons")
        texts = json.loads((work / "new-texts.json").read_text())
        assistant_lessons(recipe.assistant, lessons, texts, data, work).save(work / "new-lessons")
    case "student":
        train_student(recipe, arguments.name, data, work)
    case "validate":
        candidate = work / f"{arguments.name}-calibrated"
        calibrate_student(recipe, work / arguments.name, candidate, data)
        for title, table in report(candidate, data, "dev", None).items():
            print(f"## {title}\n\n{table}\n")
    case "ship":
        calibrate_student(recipe, work / arguments.name, BUNDLED_FOLDER / arguments.name, data)
        describe(BUNDLED_FOLDER / arguments.name, data, arguments.cases)
