"""Reading one text a line from a stream that may never end."""

import codecs
import io
from collections.abc import Iterator

from emolens.errors import InputError
from emolens.tables.dialect import MAX_CELL_CHARACTERS
from emolens.tables.textfile import check_encoding

_READ_BYTES = 1 << 18


def arriving_lines(stream: io.BufferedIOBase, encoding: str | None = None) -> Iterator[list[str]]:
    """Yield the whole lines that have arrived so far, without waiting for more.

    A person typing gets an answer for each line, and a fast producer gets large batches.
    """
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(check_encoding(encoding or "utf-8-sig"))(), translate=True
    )
    unfinished = ""
    count = 0
    while True:
        arrived = stream.read1(_READ_BYTES)
        try:
            *lines, unfinished = (unfinished + decoder.decode(arrived, not arrived)).split("\n")
        except UnicodeError as error:
            number = count + 1 + arrived.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"Expected {encoding or 'UTF-8'} text, but line {number} of the input is not. "
                "Give its --encoding, such as cp1252 or utf-16."
            ) from None
        count += len(lines)
        if lines:
            yield lines
        if len(unfinished) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"Expected one text a line, but line {count + 1} of the input has more than "
                f"{MAX_CELL_CHARACTERS:,} characters. Split it up."
            )
        if not arrived:
            break
    if unfinished:
        yield [unfinished]
