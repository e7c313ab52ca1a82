"""The web page's routes for tables. The file is the request's body, and is gone when it ends."""

import asyncio
import json
from base64 import b64encode
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from emolens.errors import InputError, MissingExtraError
from emolens.runtime.model import Model
from emolens.serving.bodies import read_body
from emolens.serving.refusals import REFUSALS, Refusal
from emolens.serving.service import Service
from emolens.tables import ReadOptions, Scored, Table, cell_text, open_table, score_table
from emolens.tables.reading import JSON_SUFFIXES, PARQUET_SUFFIXES, WORKBOOK_SUFFIXES

_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES, *PARQUET_SUFFIXES)
_PART_BYTES = 3 * 2**16
_EXAMPLE_CHARACTERS = 200
_FILE_BODY = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}
_LINES = "application/x-ndjson"


class _Upload:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self._options = path, options
        self.job: asyncio.Future[Any] | None = None
        self.abandoned = False

    @contextmanager
    def table(self) -> Iterator[Table]:
        try:
            yield open_table(self.path, self._options)
        except (InputError, MissingExtraError) as error:
            raise Refusal(422, self.without_path(str(error))) from None

    def without_path(self, message: str) -> str:
        return message.replace(str(self.path), "the file")


def router(service: Service) -> APIRouter:
    routes = APIRouter(responses=REFUSALS)
    places = asyncio.Semaphore(service.limits.max_uploads)

    async def receive_file(
        request: Request,
        suffix: Annotated[str, Query(description="The file's ending, such as .csv or .xlsx.")],
        sheet: str | None = None,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> AsyncIterator[_Upload]:
        if suffix not in _SUFFIXES:
            raise InputError(f"Expected a file ending in {', '.join(_SUFFIXES)}, not {suffix!r}.")
        if places.locked():
            raise Refusal.overloaded()
        async with places:
            with TemporaryDirectory(prefix="emolens-") as folder:
                options = ReadOptions(sheet, header, separator, encoding)
                upload = _Upload(Path(folder, f"upload{suffix}"), options)
                limit = service.limits.max_upload_bytes
                with upload.path.open("wb") as file:
                    await read_body(dict(request.headers.raw), request.receive, limit, file.write)
                try:
                    yield upload
                finally:
                    # The folder can go only when nothing is writing to it.
                    upload.abandoned = True
                    if upload.job:
                        await asyncio.gather(upload.job, return_exceptions=True)

    @routes.post("/v1/table/columns", openapi_extra=_FILE_BODY)
    async def table_columns(upload: Annotated[_Upload, Depends(receive_file)]) -> Response:
        """A table's columns, an example from each, and the position of the obvious text column."""
        upload.job = service.tables.run(lambda _: _describe(upload))
        return Response(json.dumps(await upload.job), media_type="application/json")

    @routes.post(
        "/v1/table/score",
        openapi_extra=_FILE_BODY,
        response_class=StreamingResponse,
        responses={200: {"content": {_LINES: {}}}},
    )
    async def table_score(
        upload: Annotated[_Upload, Depends(receive_file)],
        position: Annotated[int, Query(ge=1, description="Of the text column, from 1.")],
        prefix: str = "pred_",
    ) -> StreamingResponse:
        """JSON lines: `progress`, the scored file in base64 `part`s, then `done` or `error`."""
        loop = asyncio.get_running_loop()
        updates: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        is_workbook = upload.path.suffix in WORKBOOK_SUFFIXES
        output = upload.path.with_name("scored" + (".xlsx" if is_workbook else upload.path.suffix))

        def report(rows: int, fraction: float) -> None:
            if upload.abandoned:
                raise Refusal(408, "Nobody is waiting for this table.")
            loop.call_soon_threadsafe(updates.put_nowait, {"rows": rows, "fraction": fraction})

        def score(model: Model) -> Scored:
            report(0, 0)
            with upload.table() as table:
                column = _column_at(table, position)
                scored = score_table(
                    model, table, output, text_column=column, prefix=prefix, progress=report
                )
            scored.notes[:0] = map(upload.without_path, table.reading_notes())
            return scored

        job = upload.job = service.tables.run(score)
        job.add_done_callback(lambda _: updates.put_nowait(None))

        async def lines() -> AsyncIterator[str]:
            while update := await updates.get():
                yield _line({"progress": update})
            try:
                summary = {**vars(job.result()), "suffix": output.suffix}
            except Exception as error:
                yield _line(Refusal.of(error).to_dict())
                return
            with output.open("rb") as file:
                while part := await asyncio.to_thread(file.read, _PART_BYTES):
                    yield _line({"part": b64encode(part).decode()})
            yield _line({"done": summary})

        return StreamingResponse(lines(), media_type=_LINES)

    return routes


def _describe(upload: _Upload) -> dict[str, Any]:
    with upload.table() as table:
        examples = [next(filter(None, map(cell_text, cells)), "") for cells in table.sample]
        try:
            position = table.text_column() + 1
        except InputError:
            position = None
    return {
        "columns": table.columns,
        "examples": [example[:_EXAMPLE_CHARACTERS] for example in examples],
        "text_position": position,
        "notes": [upload.without_path(note) for note in table.notes],
    }


def _column_at(table: Table, position: int) -> str | int:
    """What to call the column: a name outranks a position, and columns may be named "2"."""
    for name in table.columns[position - 1 : position]:
        if table.columns.count(name) == 1:
            return name
    return position


def _line(value: object) -> str:
    return json.dumps(value) + "\n"
