"""manifest.json: what a model folder holds and how to read its outputs."""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from emolens.errors import ModelError

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
GRAPH_FILE = "model.onnx"
CONTEXT_FILE = "context.onnx"
CARD_FILE = "README.md"
SEEN_FILE = "seen_texts.u64"

Precision = Literal["float32", "float16", "int8"]


class Record(BaseModel):
    """A frozen set of fields that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Mixing(Record):
    """A linear map from the logits of other label sets, side by side, to new logits."""

    inputs: list["LabelSet"] = Field(min_length=1)
    weights: list[list[float]]  # a row for each input label

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        rows = sum(len(each.labels) for each in self.inputs)
        if len(self.weights) != rows or len(set(map(len, self.weights))) != 1:
            raise ValueError("expected a row of weights for each input label")
        return self


class LabelSet(Record):
    """Labels, and how their scores come from the graph's `logits` output or from a `mixing`.

    The score is sigmoid (multi-label) or softmax of `logits[columns] * scale + bias`.
    """

    labels: list[str] = Field(min_length=1)
    multi_label: bool
    columns: list[int]
    mixing: Mixing | None = None
    scale: list[float]
    bias: list[float]
    thresholds: list[float]
    neutral: str | None = None  # the label that means "none of the others"
    neutral_stands_alone: bool = False

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        per_label: list[list[Any]] = [
            self.labels,
            self.columns,
            self.scale,
            self.bias,
            self.thresholds,
        ]
        if any(len(values) != len(set(self.labels)) for values in per_label):
            raise ValueError("expected distinct labels, and one value of each kind for each")
        if self.neutral not in (None, *self.labels):
            raise ValueError("expected neutral to be one of the labels")
        return self

    @classmethod
    def uncalibrated(cls, labels: list[str], *, multi_label: bool, first_column: int = 0) -> Self:
        """Labels whose scores are the plain sigmoid or softmax of consecutive logits."""
        count = len(labels)
        return cls(
            labels=labels,
            multi_label=multi_label,
            columns=list(range(first_column, first_column + count)),
            scale=[1.0] * count,
            bias=[0.0] * count,
            thresholds=[0.5] * count,
            neutral=next((label for label in labels if label.casefold() == "neutral"), None),
        )

    @property
    def neutral_index(self) -> int | None:
        return None if self.neutral is None else self.labels.index(self.neutral)


class Component(Record):
    """A part that is built by name."""

    name: str
    settings: dict[str, Any] = {}


class Provenance(Record):
    """Where a model came from. Prediction reads none of it."""

    data_fingerprint: str | None = None
    settings: dict[str, Any] = {}
    history: list[dict[str, float]] = []  # one entry an epoch


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    architecture: Component
    precision: Precision
    featuriser: Component
    window: int = Field(gt=2)  # tokens
    packing: int | None = None  # tokens of a longer text's sentences that share a window
    languages: list[str] = []  # ISO 639 codes; none means any
    label_sets: dict[str, LabelSet] = Field(min_length=1)  # the first is the default
    context: Component | None = None
    provenance: Provenance = Provenance()

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST_FILE
        try:
            fields = json.loads(path.read_bytes())
            version = fields["format_version"]
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{folder} has format version {version}, but this emolens reads up to "
                    f"{FORMAT_VERSION}. Upgrade emolens."
                )
            return cls.model_validate(fields)
        except ValidationError as error:
            raise damaged(path, first_problem(error)) from error
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(path, error) from error

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


def first_problem(error: ValidationError) -> str:
    """One line on the first field that pydantic refused."""
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ")


def damaged(path: Path, cause: object) -> ModelError:
    """The error for a part of a model folder that cannot be read."""
    return ModelError(
        f"Expected a whole model folder, but {path} cannot be read ({cause}). "
        "Copy or export the model again."
    )
