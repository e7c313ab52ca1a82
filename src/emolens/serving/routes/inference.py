"""/predict, in the protocol of Hugging Face's text-embeddings-inference."""

from operator import itemgetter
from typing import Literal

from fastapi import APIRouter
from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from emolens.runtime.model import Model
from emolens.runtime.results import Status
from emolens.serving.bodies import Body, Items
from emolens.serving.refusals import REFUSALS, Refusal
from emolens.serving.service import Service
from emolens.text.cells import as_text


class Parameters(Body):
    top_k: int | None = Field(None, ge=1)
    function_to_apply: Literal["sigmoid", "softmax", "none"] | None = None


class InferenceRequest(Body):
    """`inputs` is a text, a pair of texts that are read as one, or a list of lists of either.

    `truncate` and `truncation_direction` are accepted and ignored: texts are read whole.
    """

    model_config = ConfigDict(
        extra="ignore", json_schema_extra={"examples": [{"inputs": "I love it"}]}
    )

    inputs: str | Items[str | Items[str]]
    raw_scores: bool = False
    parameters: Parameters | None = None


class LabelScore(TypedDict):
    score: float
    label: str


def router(service: Service) -> APIRouter:
    routes = APIRouter(responses=REFUSALS)

    @routes.post("/", operation_id="classify_at_root")
    @routes.post("/predict")
    async def classify(body: InferenceRequest) -> list[LabelScore] | list[list[LabelScore]]:
        """Every label's score, best first: one list for a text, or a list of them for a batch."""
        texts, is_batch = _texts(body.inputs)
        service.limits.check_texts(texts)
        lane = service.lane_for(texts)
        if _wants_logits(body, service.model):
            rows = await lane.run(lambda model: _logits(model, texts))
        else:
            predictions = await lane.predict(texts)
            _check_judged([prediction.status for prediction in predictions])
            rows = [prediction.scores for prediction in predictions]
        top_k = body.parameters.top_k if body.parameters else None
        ranked = [_ranked(scores, top_k) for scores in rows]
        # `parameters` marks huggingface_hub's client, which takes the first of a list of lists.
        return ranked if is_batch or body.parameters is not None else ranked[0]

    return routes


def _texts(inputs: str | list[str | list[str]]) -> tuple[list[str], bool]:
    """The texts, and whether they came as a batch."""
    if isinstance(inputs, str):
        return [inputs], False
    if not inputs:
        raise Refusal(400, "Expected texts in `inputs`, but it is empty.")
    bare = [item for item in inputs if isinstance(item, str)]
    groups = [item for item in inputs if isinstance(item, list)] or [bare]
    if 0 < len(bare) < len(inputs) or not all(1 <= len(group) <= 2 for group in groups):
        raise Refusal(
            422,
            'Expected `inputs` to be "a", a pair ["a", "b"] or a batch [["a"], ["b"]], '
            "but it is none of these. In a batch, put each text in a list of its own.",
        )
    return [" ".join(group) for group in groups], not bare


def _wants_logits(body: InferenceRequest, model: Model) -> bool:
    function = body.parameters.function_to_apply if body.parameters else None
    own = "sigmoid" if model.multi_label else "softmax"
    if function not in (None, "none", own):
        raise Refusal(
            422, f"This model's scores come from {own}, not {function}. Omit function_to_apply."
        )
    return body.raw_scores or function == "none"


def _logits(model: Model, texts: list[str]) -> list[dict[str, float]]:
    _check_judged([model.status(as_text(text)) for text in texts])
    return [dict(zip(model.labels, row, strict=True)) for row in model.logits(texts).tolist()]


def _check_judged(statuses: list[Status]) -> None:
    """The protocol has no place for a status, and a score would be a guess."""
    for number, status in enumerate(statuses, 1):
        if status != "ok":
            advice = " Or serve with --language any." if status == "unsupported_language" else ""
            raise Refusal(
                400 if status == "empty" else 422,
                f"Text {number} cannot be judged ({status}). "
                f"/v1/predict gives each text its own status.{advice}",
            )


def _ranked(scores: dict[str, float], top_k: int | None) -> list[LabelScore]:
    best = sorted(scores.items(), key=itemgetter(1), reverse=True)[:top_k]
    return [{"score": score, "label": label} for label, score in best]
