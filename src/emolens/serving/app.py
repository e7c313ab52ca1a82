"""Puts the application together."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from emolens.runtime.model import Model
from emolens.serving.access import Access
from emolens.serving.gate import Gate
from emolens.serving.limits import Limits
from emolens.serving.refusals import Refusal
from emolens.serving.routes import inference, native, status, tables
from emolens.serving.service import Service

_PAGE = Path(__file__).with_name("page")


def create_app(
    model: Model, *, access: Access | None = None, limits: Limits | None = None
) -> FastAPI:
    """The API and the web page for `model`, as an ASGI application."""
    access, service = access or Access(), Service(model, limits or Limits())
    model.logits(["ready"])  # a broken graph shows now, and the first request does not wait
    app = FastAPI(
        title="emolens",
        summary="Tells which emotions a text expresses.",
        version=version("emolens"),
        # FastAPI's own documentation pages load scripts from other sites.
        docs_url=None,
        redoc_url=None,
        # Telemetry records failed requests with their contents.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: _refuse_route, RequestValidationError: _refuse_query},
    )
    routers = [module.router(service) for module in (native, inference, tables, status)]
    for router in (_page_router(), *routers):
        app.include_router(router)
    app.mount("/page", StaticFiles(directory=_PAGE))

    routes = [cast(APIRoute, route) for router in routers for route in router.routes]
    app.add_middleware(Gate, service=service, access=access, routes=routes)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    if access.key is not None:
        _describe_key(app.openapi())
    return app


def _page_router() -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    return routes


def _describe_key(description: dict[str, Any]) -> None:
    description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"key": []}]
    description["paths"]["/health"]["get"]["security"] = []


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    message = f"{error.detail}. /openapi.json lists the routes."
    response = Refusal(error.status_code, message).response()
    response.headers.update(error.headers or {})
    return response


async def _refuse_query(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    return Refusal(422, f"{problem['loc'][-1]}: {problem['msg']}.").response()
