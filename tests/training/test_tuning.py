import json

import numpy as np
import optuna
import pytest
from typer.testing import CliRunner

import emolens
from emolens.cli import build_app
from emolens.training.samplers import WhaleSampler, search_space
from emolens.training.whales import whale_search

SPACE = search_space({"rate": (1e-4, 1e-2, "log"), "units": (32, 256), "batch": [32, 64, 128]})


def positions(count, cost, whales=6, **options):
    search = whale_search(3, count, whales=whales, seed=0, **options)
    tried = [next(search)]
    while len(tried) < count:
        tried.append(search.send(cost(tried[-1])))
    return np.array(tried)


@pytest.mark.parametrize("improved", [True, False])
def test_whales_find_an_off_centre_minimum_within_bounds(improved):
    goal = np.array([0.2, 0.7, 0.9])
    tried = positions(
        3000, lambda position: np.square(position - goal).sum(), whales=30, improved=improved
    )
    assert tried.min() >= 0 and tried.max() <= 1
    assert np.abs(tried - goal).max(axis=1).min() < 0.03


def test_opposition_learning_tries_each_whales_mirror_image():
    tried = positions(102, np.sum)
    np.testing.assert_allclose(tried[6:12], 1 - tried[:6])


def test_the_whale_sampler_resumes_where_it_stopped():
    def run(*lengths):
        study = optuna.create_study(direction="maximize")
        for length in lengths:
            study.sampler = WhaleSampler(SPACE, trials=30)
            for _ in range(length):
                trial = study.ask(SPACE)
                study.tell(trial, -abs(trial.params["units"] - 100))
            study.ask(SPACE)  # killed in the middle of this one
        return [trial.params for trial in study.trials if trial.value is not None]

    assert run(30) == run(11, 19)
    assert {params["batch"] for params in run(30)} == {32, 64, 128}


def test_a_study_resumes_and_trains_the_winner(cue_file, tmp_path):
    def interrupt(done, activity):
        if activity == "Trial 3 of 4":
            raise KeyboardInterrupt

    options = {"architecture": "svm", "trials": 4, "sampler": "whale"}
    with pytest.raises(KeyboardInterrupt):
        emolens.tune(cue_file, tmp_path / "m", on_progress=interrupt, **options)
    flags = [f"--{name}={value}" for name, value in options.items()]
    arguments = [
        "tune",
        str(cue_file),
        "--output",
        str(tmp_path / "m"),
        "--resume",
        "--json",
        *flags,
    ]
    result = CliRunner().invoke(build_app(["tune", "train"]), arguments, catch_exceptions=False)
    assert result.stderr.startswith("Trial 3 of 4")
    chosen = emolens.load(tmp_path / "m").manifest.provenance.settings["settings"]["c"]
    assert f"settings.c = {chosen:.3g}" in json.loads(result.stdout)["data_check"][-1]


def test_what_the_configuration_sets_is_not_searched(cue_file, tmp_path):
    config = {"schedule": {"batch_size": 48, "epochs": 2}}
    result = emolens.tune(
        cue_file, tmp_path / "m", encoder="fast", config=config, trials=2, trial_epochs=1
    )
    provenance = result.model.manifest.provenance
    assert provenance.settings["schedule"].keys() == {"batch_size", "epochs", "learning_rate"}
    assert (provenance.settings["schedule"]["batch_size"], len(provenance.history)) == (48, 2)
