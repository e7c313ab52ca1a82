"""The typed form of a paper's TOML file, and the runs that it asks for."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from emolens.runtime.manifest import Record
from emolens.tables import ReadOptions
from emolens.training.config import TrainConfig, train_config

Size = Literal["cpu", "full"]

RECIPES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


class DataSet(Record):
    """Files in the data folder. Every system and seed gets the same split of them.

    Attributes:
        training: One file, or with a `*`, several CSV files to join.
        validation, test: If not given, their shares are held out of `training`.
        context_columns: A column's name by its role, such as "thread" or "author".
        whole_threads: Keep repeated texts, since conversations need every turn.
        oversample_first: Leak on purpose: balance all the files' rows, and only then split.
    """

    description: str
    training: str
    validation: str | None = None
    test: str | None = None
    validation_share: float = 0.1
    test_share: float = 0.2
    text_column: str | None = None
    label_column: str | None = None
    context_columns: dict[str, str] = {}
    options: ReadOptions = ReadOptions()
    whole_threads: bool = False
    oversample_first: bool = False


class System(Record):
    """One row of the results.

    Attributes:
        like: An earlier system, whose whole configuration this one starts from.
        config: Keys of a `train --config` file. `cpu` or `full` is laid over it, and then `on`
            "DATA" and "DATA/SIZE".
        data, sizes: Where it runs; everywhere by default.
    """

    description: str
    like: str | None = None
    config: dict[str, Any] = {}
    cpu: dict[str, Any] = {}
    full: dict[str, Any] = {}
    on: dict[str, dict[str, Any]] = {}
    data: list[str] | None = None
    sizes: list[Size] = ["cpu", "full"]


@dataclass(frozen=True)
class Run:
    recipe: str
    data: str
    system: str
    config: TrainConfig

    @property
    def name(self) -> str:
        return f"{self.recipe}/{self.data}/{self.system}/{self.config.seed}"


class Recipe(Record):
    """The first of `systems` is the paper's, and the others are tested against it.

    Attributes:
        sizes: What each size means, in a sentence.
        example: A text whose attention to draw, for models that export theirs.
        most_epochs: Shortens every schedule that is longer.
    """

    title: str
    claim: str
    sizes: dict[Size, str]
    seeds: list[int] = [0, 1, 2]
    example: str | None = None
    most_epochs: int | None = None
    data: dict[str, DataSet]
    systems: dict[str, System]

    def runs(self, name: str, size: Size, seeds: list[int] | None = None) -> list[Run]:
        return [
            Run(name, data, key, self.config(key, size, data, seed))
            for data in self.data
            for key, system in self.systems.items()
            if size in system.sizes and data in (system.data or self.data)
            for seed in seeds or self.seeds
        ]

    def config(self, system: str, size: Size, data: str, seed: int) -> TrainConfig:
        fields = self._fields(system, size, data)
        if self.most_epochs and fields.get("schedule", {}).get("epochs", 0) > self.most_epochs:
            fields = _merged(fields, {"schedule": {"epochs": self.most_epochs}})
        return train_config(fields, architecture=None, encoder=None, seed=seed)

    def _fields(self, name: str, size: Size, data: str) -> dict[str, Any]:
        system = self.systems[name]
        fields = self._fields(system.like, size, data) if system.like else {}
        on_data = (system.on.get(key, {}) for key in (data, f"{data}/{size}"))
        for layer in (system.config, getattr(system, size), *on_data):
            fields = _merged(fields, layer)
        return fields


def read_recipe(name: str) -> Recipe:
    return Recipe.model_validate(tomllib.loads(RECIPES[name].read_text("utf-8")))


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    return dict(under) | {
        key: _merged(under.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in over.items()
    }
