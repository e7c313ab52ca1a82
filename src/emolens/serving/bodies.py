"""Reading a request's body within a limit."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.types import Receive

from emolens.runtime.manifest import first_problem
from emolens.serving.refusals import Refusal

_SILENT_SECONDS = 30

Item = TypeVar("Item")
# Describing every bad item of a long list would hold up all other requests.
Items = Annotated[list[Item], Field(fail_fast=True)]


class Body(BaseModel):
    """A JSON request. Nothing is converted, and unknown keys are refused."""

    model_config = ConfigDict(strict=True, extra="forbid")


SomeBody = TypeVar("SomeBody", bound=Body)


async def read_body(
    headers: Mapping[bytes, bytes], receive: Receive, limit: int, keep: Callable[[bytes], object]
) -> None:
    """Hand each part of the body to `keep`, refusing it as soon as it is known to be too large."""
    declared, size, more = int(headers.get(b"content-length", 0)), 0, True
    while more and max(declared, size) <= limit:
        try:
            async with asyncio.timeout(_SILENT_SECONDS):
                message = await receive()
        except TimeoutError:
            message = {"type": "http.disconnect"}
        if message["type"] == "http.disconnect":
            raise Refusal(408, "The request's body stopped arriving. Send it again.")
        size += len(message["body"])
        more = message.get("more_body", False)
        keep(message["body"])
    if max(declared, size) > limit:
        raise Refusal(
            413, f"Expected a body of at most {limit:,} bytes, but it is larger. Send it in parts."
        )


def parse_body(raw: bytes, shape: type[SomeBody]) -> SomeBody:
    try:
        # Pydantic's own parser refuses half an emoji, which texts cut by JavaScript often end in.
        fields = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise Refusal(422, f"Expected a JSON body, but it cannot be read ({error}).") from None
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        example = json.dumps(shape.model_json_schema()["examples"][0])
        raise Refusal(
            422, f"Expected a body such as {example}, but got: {first_problem(error)}."
        ) from None
