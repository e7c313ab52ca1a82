"""The layer that every request passes: access, errors, metrics, and the JSON routes' short way."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, get_type_hints

from fastapi.routing import APIRoute
from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emolens.serving.access import Access
from emolens.serving.bodies import Body, parse_body, read_body
from emolens.serving.refusals import Refusal
from emolens.serving.service import Service

_PUBLIC = ("/", "/health", "/openapi.json")
_PAGE = "/page/"
_SAFETY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cache-control", b"no-cache"),
]

JsonRoute = tuple[type[Body], Callable[[Any], Awaitable[object]]]


class Gate:
    """ASGI middleware.

    FastAPI describes the routes that take one JSON `body`, but the gate calls them itself:
    FastAPI's way to a route and back costs a good part of what a prediction does.
    """

    def __init__(
        self, app: ASGIApp, *, service: Service, access: Access, routes: Sequence[APIRoute]
    ) -> None:
        self._app, self._service, self._access = app, service, access
        self._paths = {route.path for route in routes}
        self._json_routes: dict[str, JsonRoute] = {
            route.path: (shape, route.endpoint)
            for route in routes
            if (shape := get_type_hints(route.endpoint).get("body"))
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, path = perf_counter(), 0, scope["path"]

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        try:
            headers = dict(scope["headers"])
            posted = scope["method"] == "POST"
            public = not posted and (path in _PUBLIC or path.startswith(_PAGE))
            self._access.check_request(headers, public=public)
            if posted and path in self._json_routes:
                response = await self._answer(self._json_routes[path], headers, receive)
                await response(scope, receive, reply)
            else:
                await self._app(scope, receive, reply)
        except Exception as error:
            refusal = Refusal.of(error)
            if not status:
                await refusal.response()(scope, receive, reply)
        route = path if path in self._paths else "other"
        self._service.metrics.request_seconds(route, status).observe(perf_counter() - started)

    async def _answer(
        self, route: JsonRoute, headers: Mapping[bytes, bytes], receive: Receive
    ) -> Response:
        shape, endpoint = route
        parts: list[bytes] = []
        await read_body(headers, receive, self._service.limits.max_body_bytes, parts.append)
        answer = await endpoint(parse_body(b"".join(parts), shape))
        if isinstance(answer, Response):
            return answer
        return Response(to_json(answer), media_type="application/json")
