"""Reading JSON Lines, and JSON files that hold one array of rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from emolens.errors import InputError
from emolens.tables.table import BATCH_ROWS, Batch, ReadOptions, Table, in_batches
from emolens.tables.textfile import TextFile


class JsonTable(Table):
    """Rows are objects, whose keys are the columns, or bare strings. A missing key is None."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.file = TextFile(path, options.encoding)
        # A key may first appear on the last line, and a CSV's header must already have it.
        keys: dict[str, Any] = {}
        with self.file.open() as (text, _):
            for _number, record in self._records(text):
                keys.update(record)
        if not keys:
            raise InputError(f"Expected rows in {path}, but it is empty.")
        super().__init__(path, list(keys))
        self.notes = self.file.notes

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        with self.file.open() as (text, fraction_read):
            rows = (
                (number, list(map(record.get, self.columns)))
                for number, record in self._records(text)
            )
            yield from in_batches(rows, size, lambda _: fraction_read())

    def _records(self, text: TextIO) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in self._values(text):
            if isinstance(value, str):
                value = {"text": value}
            if not isinstance(value, dict):
                raise InputError(
                    f'Expected an object such as {{"text": "..."}} in row {number} of '
                    f"{self.file.path}, but found {type(value).__name__}."
                )
            yield number, value

    def _values(self, text: TextIO) -> Iterator[tuple[int, Any]]:
        is_first = True
        for number, line in enumerate(text, start=1):
            if line.isspace():
                continue
            if is_first and line.lstrip().startswith("["):
                yield from enumerate(self._parse(line + text.read(), number), start=1)
                return
            is_first = False
            yield number, self._parse(line.rstrip(), number)

    def _parse(self, document: str, first_line: int) -> Any:
        try:
            return json.loads(document)
        except (ValueError, RecursionError) as error:
            line = first_line + getattr(error, "lineno", 1) - 1
            raise InputError(
                f"Expected one JSON object a line, or one array of them, in {self.file.path}, but "
                f"line {line} is not valid JSON ({getattr(error, 'msg', 'too large or deep')}). "
                "Correct or remove that line."
            ) from None
