"""The settings of a training run, as `--config` files give them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, ValidationError

from emolens.errors import InputError
from emolens.files import StrPath
from emolens.runtime.manifest import Precision, Record, first_problem
from emolens.training.schedule import Schedule

Balance = Literal["none", "weights", "oversample"]
ConfigSource = StrPath | Mapping[str, Any] | None
R = TypeVar("R", bound=Record)


class Search(Record):
    """How `tune` searches.

    Attributes:
        sampler: "whale" is the improved whale optimiser of paper 002.
        trial_epochs: Shorten each trial to this many epochs; the winner gets its full schedule.
    """

    trials: int = Field(24, gt=0)
    sampler: Literal["tpe", "whale", "plain-whale", "random"] = "tpe"
    trial_epochs: int | None = Field(None, gt=0)


class TrainConfig(Record):
    """What is left out is chosen by the architecture, to suit the data.

    Attributes:
        settings: The architecture's own settings.
        schedule: Fields of `Schedule`.
        balance: How rare labels are strengthened, after the split.
        validation_share: Held out when no validation file is given.
        test_share: Held out when no test file is given.
    """

    architecture: str = "encoder"
    settings: dict[str, Any] = {}
    schedule: dict[str, Any] = {}
    balance: Balance | None = None
    precision: Precision | None = None
    seed: int = Field(0, ge=0)
    validation_share: float = Field(0.1, gt=0, lt=0.5)
    test_share: float = Field(0.15, ge=0, lt=0.5)


def read_config(source: ConfigSource) -> dict[str, Any]:
    """The contents of a TOML file, or a copy of a mapping."""
    if source is None or isinstance(source, Mapping):
        return dict(source or {})
    try:
        return tomllib.loads(Path(source).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Expected a TOML file at {source}, but: {error}.") from error


def train_config(
    source: ConfigSource, *, architecture: str | None, encoder: str | None, seed: int | None
) -> TrainConfig:
    """The configuration in `source`, with the options that were given laid over it."""
    options = {"architecture": architecture, "seed": seed}
    given = {name: value for name, value in options.items() if value is not None}
    config = validated(TrainConfig, read_config(source) | given, "the configuration")
    overridden(Schedule(epochs=1, batch_size=1, learning_rate=1), config.schedule)  # fail early
    if encoder is None:
        return config
    return config.model_copy(update={"settings": config.settings | {"encoder": str(encoder)}})


def overridden(schedule: Schedule, fields: Mapping[str, Any]) -> Schedule:
    return validated(Schedule, {**schedule.model_dump(), **fields}, "[schedule]")


def validated(record: type[R], fields: Mapping[str, Any], place: str) -> R:
    """Build `record`, or raise an `InputError` that lists its keys."""
    try:
        return record.model_validate(fields)
    except ValidationError as error:
        raise InputError(
            f"Cannot use {place}: {first_problem(error)}. "
            f"Its keys are: {', '.join(record.model_fields) or 'none'}."
        ) from error
