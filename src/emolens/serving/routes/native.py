"""/v1/predict and /v1/explain, which give the same fields as Python."""

import json
from typing import Literal, Self

from fastapi import APIRouter, Response
from pydantic import ConfigDict, model_validator
from pydantic_core import to_json

from emolens.errors import InputError
from emolens.explanation.occlusion import PASSAGE_WORDS
from emolens.explanation.results import Explanation
from emolens.runtime.results import Prediction
from emolens.serving.bodies import Body, Items
from emolens.serving.refusals import REFUSALS
from emolens.serving.service import Service

Context = dict[Literal["thread", "author", "time", "id", "parent"], Items[str | int | float | None]]


class PredictRequest(Body):
    """Either `text` or `texts`. A null text gets the status "empty".

    A conversation model takes `context`, with a value for each text under any of its roles.
    """

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "I love it"}]})

    text: str | None = None
    texts: Items[str | None] | None = None
    context: Context | None = None
    day_first: bool | None = None

    @model_validator(mode="after")
    def _check_one_is_given(self) -> Self:
        if ("text" in self.model_fields_set) == (self.texts is not None):
            raise ValueError("give one of text and texts")
        return self


class ExplainRequest(Body):
    """`label` is the label to explain, by default the predicted one.

    A conversation model takes the `earlier` posts, and `context` for them and then for `text`.
    """

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "I am not happy"}]})

    text: str
    label: str | None = None
    earlier: Items[str] | None = None
    context: Context | None = None


def router(service: Service) -> APIRouter:
    routes = APIRouter(responses=REFUSALS)

    def context_of(body: PredictRequest | ExplainRequest) -> dict[str, list]:
        if body.context and not service.model.manifest.context:
            raise InputError("Only a conversation model takes `context`. Leave it out.")
        return {str(role): cells for role, cells in (body.context or {}).items()}

    @routes.post("/v1/predict", response_model=Prediction | list[Prediction])
    async def predict(body: PredictRequest) -> Prediction | list[Prediction] | Response:
        """One prediction for `text`, or a list of them for `texts`.

        With `context`, the header Emolens-Notes lists what had to be assumed.
        """
        texts = [text or "" for text in ([body.text] if body.texts is None else body.texts)]
        service.limits.check_texts(texts)
        lane = service.lane_for(texts)
        if not (context := context_of(body)):
            predictions = await lane.predict(texts)
            return predictions[0] if body.texts is None else predictions
        results = await lane.run(
            lambda model: model.results(texts, context=context, day_first=body.day_first)
        )
        predictions = results.predictions()
        return Response(
            to_json(predictions[0] if body.texts is None else predictions),
            headers={"Emolens-Notes": json.dumps(results.notes)},
            media_type="application/json",
        )

    @routes.post("/v1/explain")
    async def explain(body: ExplainRequest) -> Explanation:
        """Each word's weight and each sentence's emotion. Offsets count Unicode code points."""
        earlier, context = body.earlier or [], context_of(body)
        texts = [*earlier, body.text]
        service.limits.check_explained(texts)
        # The passage is read once for each of its words, and so are all the earlier posts.
        readings = len(body.text) if earlier else min(len(body.text), PASSAGE_WORDS)
        return await service.lane_for(texts, readings=readings).run(
            lambda model: model.explain(
                body.text, label=body.label, earlier=earlier, context=context
            )
        )

    return routes
