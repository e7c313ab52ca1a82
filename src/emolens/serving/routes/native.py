"""/v1/predict and /v1/explain, which give the same fields as Python."""

from typing import Self

from fastapi import APIRouter
from pydantic import ConfigDict, model_validator

from emolens.explanation.explain import PASSAGE_TOKENS
from emolens.explanation.results import Explanation
from emolens.runtime.results import Prediction
from emolens.serving.bodies import Body
from emolens.serving.refusals import REFUSALS
from emolens.serving.service import Service


class PredictRequest(Body):
    """Either `text` or `texts`. A null text gets the status "empty"."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "I love it"}]})

    text: str | None = None
    texts: list[str | None] | None = None

    @model_validator(mode="after")
    def _check_one_is_given(self) -> Self:
        if ("text" in self.model_fields_set) == (self.texts is not None):
            raise ValueError("give one of text and texts")
        return self


class ExplainRequest(Body):
    """`label` is the label to explain, by default the predicted one."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "I am not happy"}]})

    text: str
    label: str | None = None


def router(service: Service) -> APIRouter:
    routes = APIRouter(responses=REFUSALS)

    @routes.post("/v1/predict")
    async def predict(body: PredictRequest) -> Prediction | list[Prediction]:
        """One prediction for `text`, or a list of them for `texts`."""
        texts = [text or "" for text in ([body.text] if body.texts is None else body.texts)]
        service.limits.check_texts(texts)
        predictions = await service.lane_for(texts).predict(texts)
        return predictions[0] if body.texts is None else predictions

    @routes.post("/v1/explain")
    async def explain(body: ExplainRequest) -> Explanation:
        """Each word's weight and each sentence's emotion. Offsets count Unicode code points."""
        service.limits.check_texts([body.text], explaining=True)
        lane = service.lane_for([body.text], readings=min(len(body.text), PASSAGE_TOKENS))
        return await lane.run(lambda model: model.explain(body.text, label=body.label))

    return routes
