"""Turning a file's bytes, gzipped or not, into text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from emolens.errors import InputError

_EVIDENCE_BYTES = 200_000


def format_suffix(path: Path) -> str:
    """Return the suffix that names the format: ".csv" for both Data.CSV and data.csv.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_encoding(encoding: str) -> str:
    """Return `encoding` if it names a text encoding, else raise `InputError`."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"Expected an encoding such as utf-8, cp1252 or utf-16, but got {encoding!r}."
        ) from None
    return encoding


class TextFile:
    """A file of text in a given or detected encoding.

    Attributes:
        notes: What a user should know of how it is read.
    """

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.notes: list[str] = []
        if encoding:
            self.encoding = check_encoding(encoding)
        else:
            evidence = self._evidence()
            is_ascii = evidence.isascii() and b"\0" not in evidence  # NULs may be UTF-16
            self.encoding = "utf-8" if is_ascii else self._detect(evidence)
            if not self.encoding.startswith("utf"):
                # Code pages are told apart by statistics, which a few accents can mislead.
                self.notes.append(f"Read the text as {self.encoding}; --encoding chooses another.")

    def is_plain_utf8(self) -> bool:
        """Whether it is UTF-8 with no byte-order mark, as programs write and Excel does not."""
        with self._bytes() as (stream, _):
            marked = stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        return not marked and codecs.lookup(self.encoding).name.startswith(("utf-8", "ascii"))

    @contextmanager
    def open(self) -> Iterator[tuple[TextIO, Callable[[], float]]]:
        """Yield the text, line ends untouched, and a function for the fraction read so far."""
        with (
            self._bytes() as (stream, fraction_read),
            io.TextIOWrapper(stream, self.encoding, newline="") as text,
        ):
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text, fraction_read
            except UnicodeError:
                raise InputError(
                    f"Expected {self.path} to be {self.encoding} text throughout, but it holds "
                    "bytes that are not. Give its --encoding (such as cp1252), or save it as UTF-8."
                ) from None

    @contextmanager
    def _bytes(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        size = self.path.stat().st_size or 1
        with self.path.open("rb") as raw:
            zipped = self.path.suffix.lower() == ".gz"
            stream = cast("IO[bytes]", gzip.GzipFile(fileobj=raw)) if zipped else raw
            try:
                yield stream, lambda: raw.tell() / size
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise InputError(
                    f"Expected {self.path} to be a whole gzip file, but it is damaged or cut "
                    "short. Download or compress it again."
                ) from None

    def _evidence(self) -> bytes:
        """The start of the file and its blocks that are not ASCII, however late they come."""
        with self._bytes() as (stream, _):
            evidence = bytearray(stream.read(1024))
            while len(evidence) <= _EVIDENCE_BYTES and (block := stream.read(1024)):
                if not block.isascii():
                    evidence += block
        return bytes(evidence)

    def _detect(self, evidence: bytes) -> str:
        import chardet

        found = chardet.detect(
            evidence,
            max_bytes=_EVIDENCE_BYTES,
            prefer_superset=True,
            compat_names=False,
        )
        if found["encoding"] is None:
            raise InputError(
                f"Expected text in {self.path}, but it holds binary data. If it is a workbook or "
                "Parquet file, name it .xlsx or .parquet; if it is text, give its --encoding."
            )
        return found["encoding"]
