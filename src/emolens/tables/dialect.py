"""Which character separates a text file's cells, and whether its quotes are syntax or text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile

from emolens.errors import InputError
from emolens.tables.columns import name_key
from emolens.tables.header import MAX_TITLE_ROWS, names_columns
from emolens.tables.textfile import TextFile, format_suffix

# No decoded file holds a lone surrogate, so with this separator each row is one cell.
NO_SEPARATOR = "\ud800"
MAX_CELL_CHARACTERS = 16_000_000

_SEPARATORS = "\t;|,"  # rarest in prose first, which settles a tie
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "none": NO_SEPARATOR}
_SAMPLE_CHARACTERS = 100_000


@dataclass(frozen=True)
class Dialect:
    """How a text file spells its rows.

    Attributes:
        quoted: Whether quotes wrap cells, as in CSV, rather than belong to the text.
        spaced: Whether a space that is no part of the cell follows each separator.
    """

    separator: str
    quoted: bool = True
    spaced: bool = False

    def parse(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        """Split `lines`, whose ends are untouched, into rows of cells."""
        # The limit is the process's, and its default of 131,072 would refuse long texts.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def find_dialect(file: TextFile, separator: str | None, expected: Collection[str]) -> Dialect:
    """Work out a file's dialect, given the user's `separator` and column names, if any."""
    is_csv = format_suffix(file.path) == ".csv"
    is_table = is_csv or format_suffix(file.path) in (".tsv", ".tab")
    with file.open() as (text, _):
        lines = text.readlines(_SAMPLE_CHARACTERS)
    keys = {name_key(name) for name in expected}

    if separator is not None:
        separator = _parse_separator(separator)
    elif lines and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0])):
        separator = declared[1]
    else:
        # Outside a CSV a stray quote is likely, and would swallow the rows that follow it.
        trials = [Dialect(mark, q) for mark in _SEPARATORS for q in {True, is_csv and mark != "\t"}]
        fits = {trial: _fit(lines, trial, keys, is_table) for trial in trials}
        best = max(trials, key=fits.__getitem__)
        separator = best.separator if fits[best] else NO_SEPARATOR

    dialect = Dialect(separator)
    if separator == NO_SEPARATOR:
        return replace(dialect, quoted=is_table and _parses(file, dialect))
    header = _named_header(_sample_rows(lines, dialect), keys)
    if header and _is_spaced(header):
        return replace(dialect, spaced=True)
    if is_csv and separator != "\t":
        return dialect
    return replace(dialect, quoted=_uses_quoting(file, dialect))


def _parse_separator(given: str) -> str:
    separator = _SEPARATOR_NAMES.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f"Expected a separator of one character, 'tab' or 'none', but got {given!r}."
        )
    return separator


def _sample_rows(lines: Sequence[str], dialect: Dialect) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # reading proper reports it, with the row's number
        rows.extend(row for row in dialect.parse(lines, strict=False) if "".join(row).strip())
    return rows


def _named_header(rows: Sequence[list[str]], keys: Collection[str]) -> list[str] | None:
    named = (row for row in rows[:MAX_TITLE_ROWS] if len(row) > 1 and names_columns(row, keys))
    return max(named, key=len, default=None)


def _is_spaced(header: Sequence[str]) -> bool:
    return all(cell.startswith(" ") for cell in header[1:])


def _fit(lines: Sequence[str], dialect: Dialect, keys: Collection[str], is_table: bool) -> float:
    """Return the share of rows that `dialect` cuts to one width, plus 1 if it reveals a header.

    It is 0 where the separator is only punctuation.
    """
    rows = _sample_rows(lines, dialect)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    regular = max(widths.values()) / len(rows)
    if header := _named_header(rows, keys):
        start, spaced = rows.index(header), _is_spaced(header)
        body = _sample_rows(lines, replace(dialect, spaced=spaced))[start:]
        is_whole = sum(len(row) == len(header) for row in body) > 0.8 * len(body)
        # A late answer such as "Email, please" is no header.
        if (is_whole and len(body) > start) or (
            not spaced and all(len(row) == 1 for row in rows[:start])
        ):
            return 1 + regular
    separator = dialect.separator
    # In prose a space follows each comma or semicolon; in a table it seldom does.
    tight = sum(
        any(separator == "\t" or not cell.startswith(" ") for cell in row[1:])
        and (is_table or (bool(row[0]) and any(row[1:])))
        for row in rows
    ) / len(rows)
    if is_table:
        return regular if tight > 0.6 else 0
    return regular if min(tight, regular) > 0.9 and (len(rows) > 1 or separator == "\t") else 0


def _uses_quoting(file: TextFile, dialect: Dialect) -> bool:
    """Tell a quoted file from one, common among TSVs, whose texts merely hold quotes.

    Read as quoted, the second kind loses its quotes and has rows swallowed between them.
    """
    separator = re.escape(dialect.separator)
    cell = rf'(?:"(?:[^"]|"")*+"|[^"{separator}]*+)'
    well_quoted = re.compile(rf"{cell}(?:{separator}{cell})*+\s*")
    counts = set()
    stray_quotes = False
    with file.open() as (text, _):
        for line in dropwhile(lambda line: dialect.separator not in line, text):
            if not line.isspace():
                counts.add(line.count(dialect.separator))
                stray_quotes = stray_quotes or ('"' in line and not well_quoted.fullmatch(line))
    if len(counts) == 1 and stray_quotes:
        return False  # every line is a whole row as it stands
    return not stray_quotes or _parses(file, dialect)


def _parses(file: TextFile, dialect: Dialect) -> bool:
    with file.open() as (text, _):
        try:
            for _row in dialect.parse(text):
                pass
        except csv.Error:
            return False
    return True
