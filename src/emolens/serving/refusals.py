"""Every error that the server answers with, in text-embeddings-inference's shape."""

import json
import logging
import traceback
from typing import Any

from pydantic import BaseModel
from starlette.responses import Response

from emolens.errors import InputError

_TYPES = {
    400: "Empty",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    429: "Overloaded",
    500: "Backend",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_MEANINGS = {
    400: "There is no text.",
    401: "The key is missing or wrong.",
    403: "The request came from another site.",
    408: "The body stopped arriving.",
    413: "The body is too large.",
    422: "The request cannot be used as given.",
    429: "The queue is full.",
}


class ErrorReply(BaseModel):
    error: str
    error_type: str


# For the OpenAPI description.
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": meaning} for status, meaning in _MEANINGS.items()
}


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @classmethod
    def overloaded(cls) -> "Refusal":
        return cls(429, "The server has all the work it can hold. Try again in a second.")

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        """What to tell a client about `error`. One that is the server's own fault is logged."""
        if isinstance(error, Refusal):
            return error
        if isinstance(error, InputError):
            return cls(422, str(error))
        # An exception's message may quote a user's text, so only its kind and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("emolens.serving").error("%s at\n%s", type(error).__name__, place)
        return cls(500, "The server failed. Its log says where.")

    def to_dict(self) -> dict[str, str]:
        return {"error": str(self), "error_type": _TYPES.get(self.status, "Validation")}

    def response(self) -> Response:
        body = json.dumps(self.to_dict())
        return Response(body, self.status, _HEADERS.get(self.status), "application/json")
