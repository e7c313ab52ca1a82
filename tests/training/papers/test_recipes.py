"""The papers' recipes are valid, and their runner resumes and reports from records alone."""

import numpy as np
import pytest

from emolens.training.architectures import architecture_named
from recipes.papers.data import read_data
from recipes.papers.recipe import RECIPES, DataSet, Recipe, read_recipe
from recipes.papers.report import write_report
from recipes.papers.runner import pending, perform_all, start_pool
from recipes.papers.tables import read_results


@pytest.mark.parametrize("size", ["cpu", "full"])
@pytest.mark.parametrize("name", RECIPES)
def test_every_run_is_valid_and_differs_from_the_others(name, size):
    recipe = read_recipe(name)
    runs = recipe.runs(name, size, [0])
    for run in runs:
        architecture_named(run.config.architecture, run.config.settings)
    assert len({(run.data, run.config.model_dump_json()) for run in runs}) == len(runs) > 1
    for system in recipe.systems.values():
        assert {*(system.data or ()), *(key.split("/")[0] for key in system.on)} <= set(recipe.data)


def test_only_the_demonstration_leaks(cue_rows, write_rows, tmp_path):
    rare = [row for index, row in enumerate(cue_rows) if row[1] == "joy" or index < 60]
    write_rows(tmp_path / "rows.csv", rare)
    data = DataSet(description="", training="rows.csv")
    sound = read_data(data, tmp_path)
    leaky = read_data(data.model_copy(update={"oversample_first": True}), tmp_path)
    assert not set(sound.training.texts) & set(sound.test.texts)
    assert set(leaky.training.texts) & set(leaky.test.texts)
    sides = [leaky.training, leaky.validation, leaky.test]
    assert list(map(len, sides)) == [252, 36, 72]
    assert np.vstack([side.targets for side in sides]).sum(axis=0).tolist() == [120] * 3


def test_runs_survive_a_failure_resume_and_report(cue_file, tmp_path):
    def recipe_with(leaves):
        systems = {
            "svm": {"architecture": "svm"},
            "broken": {"architecture": "svm", "settings": {"c": -1}},
            "stump": {"architecture": "decision-tree", "settings": {"leaves": leaves}},
        }
        return Recipe(
            title="A <b>trial</b>",
            claim="None.",
            sizes={"cpu": "Small."},
            seeds=[0, 1],
            data={"cues": {"description": "Cue words.", "training": cue_file.name}},
            systems={name: {"description": name, "config": c} for name, c in systems.items()},
        )

    def left(recipe):
        return pending(
            recipe.runs("trial", "cpu"), {"trial": recipe}, cue_file.parent, tmp_path, None
        )

    recipe = recipe_with(leaves=2)
    with start_pool(1) as pool:
        failed = perform_all(pool, left(recipe), {"trial": recipe}, tmp_path, None)
    assert {run.name for run in failed} == {"trial/cues/broken/0", "trial/cues/broken/1"}
    assert {run.system for run, _ in left(recipe)} == {"broken"}
    assert {run.system for run, _ in left(recipe_with(leaves=3))} == {"broken", "stump"}

    (results,) = read_results("trial", recipe, "cpu", tmp_path)
    svm, stump = results.accuracy_grid().rows
    assert svm[:3] == ["svm", "100.0 (100.0 to 100.0)", "100.0 100.0"]
    assert stump[-2].startswith("-") and stump[-1] == "under 0.001"
    assert "| stump |" in write_report(tmp_path / "trial.html", recipe, "cpu", [results])
    page = (tmp_path / "trial.html").read_text("utf-8")
    assert page.count("Confusion matrix") == 2 and "<b>trial" not in page
