"""/health, /info and /metrics."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from emolens.serving.limits import Limits
from emolens.serving.refusals import REFUSALS
from emolens.serving.service import Service


@dataclass(frozen=True)
class Info:
    version: str
    model: str
    architecture: str
    label_set: str
    labels: list[str]
    multi_label: bool
    thresholds: dict[str, float]
    languages: list[str]
    takes_context: bool
    limits: Limits


def router(service: Service) -> APIRouter:
    routes = APIRouter()
    guarded: dict[int | str, Any] = {status: REFUSALS[status] for status in (401, 403)}
    model = service.model
    described = Info(
        version=version("emolens"),
        model=model.folder.name,
        architecture=model.manifest.architecture.name,
        label_set=model.label_set_name,
        labels=model.labels,
        multi_label=model.multi_label,
        thresholds=model.thresholds,
        languages=model.manifest.languages,
        takes_context=model.manifest.context is not None,
        limits=service.limits,
    )

    @routes.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is ready. It needs no key."""
        return {"status": "ok"}

    @routes.get("/info", responses=guarded)
    async def info() -> Info:
        """The model, its labels and the server's limits."""
        return described

    @routes.get("/metrics", responses=guarded, response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Requests, batches, queues and the process, for Prometheus."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return routes
