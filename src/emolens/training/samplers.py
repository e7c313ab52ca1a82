"""Search spaces and samplers for Optuna, the whale optimiser among them."""

from collections.abc import Mapping
from typing import Any

from optuna import Study
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from emolens.training.whales import whale_search

Space = dict[str, BaseDistribution]


def search_space(ranges: Mapping[str, Any]) -> Space:
    """From lists of choices, (low, high) and (low, high, "log"). Whole bounds give whole values."""
    space: Space = {}
    for name, values in ranges.items():
        if isinstance(values, list):
            space[name] = CategoricalDistribution(values)
        else:
            low, high, *log = values
            kind = (
                IntDistribution
                if isinstance(low, int) and isinstance(high, int)
                else FloatDistribution
            )
            space[name] = kind(low, high, log=bool(log))
    return space


def sampler_named(
    name: str, space: Space, *, trials: int, seed: int, finished: int = 0
) -> BaseSampler:
    """A sampler for a study of `trials` trials, of which `finished` are done."""
    # Without a fresh seed, a resumed study would draw its first trials again.
    fresh_seed = (seed + 1_000_003 * finished) % 2**32
    if name == "tpe":
        return TPESampler(seed=fresh_seed, n_startup_trials=min(10, max(2, trials // 3)))
    if name == "random":
        return RandomSampler(fresh_seed)
    return WhaleSampler(space, trials=trials, seed=seed, improved=name == "whale")


class WhaleSampler(BaseSampler):
    """The whale optimiser, one trial at a time. It resumes by replaying the finished trials."""

    def __init__(self, space: Space, *, trials: int, seed: int = 0, improved: bool = True) -> None:
        self.space = space
        whales = min(30, max(3, round((trials / 3) ** 0.5)))  # 6 for the paper's 102 trials
        self._search = whale_search(len(space), trials, whales=whales, seed=seed, improved=improved)
        self._position = next(self._search)
        self._told = 0
        self._outside_space = RandomSampler(seed)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        return self.space

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Space
    ) -> dict[str, Any]:
        sign = -1 if study.direction == StudyDirection.MAXIMIZE else 1
        for finished in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])[
            self._told :
        ]:
            self._position = self._search.send(sign * finished.values[0])
            self._told += 1
        coordinates = zip(self.space.items(), self._position.tolist(), strict=True)
        return {name: _value_at(distribution, share) for (name, distribution), share in coordinates}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._outside_space.sample_independent(study, trial, param_name, param_distribution)


def _value_at(distribution: BaseDistribution, share: float) -> Any:
    if isinstance(distribution, CategoricalDistribution):
        choices = distribution.choices
        return choices[min(int(share * len(choices)), len(choices) - 1)]
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    low, high = distribution.low, distribution.high
    value = low * (high / low) ** share if distribution.log else low + (high - low) * share
    value = min(max(value, low), high)
    return round(value) if isinstance(distribution, IntDistribution) else value
