"""Finding a column: by the name a user typed, or the text column by its name and contents."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from statistics import fmean

from emolens.errors import InputError
from emolens.tables.cells import cell_text, count_words, is_figure

_TEXT_WORDS = frozenset(
    "text body content review comment message utterance tweet feedback sentence post "  # noqa: SIM905
    "answer response verbatim complaint transcript".split()
)
# Words that leave a text column's name one: customer_feedback, but not review_title.
_QUALIFIERS = frozenset("customer user full raw free open original your".split())  # noqa: SIM905
# These often hold the texts, but as often describe a product or hold the staff's remarks.
_MAYBE_TEXT_WORDS = frozenset({"description", "summary", "note"})
_OTHER_WORDS = frozenset(
    "id date time timestamp created name author speaker title subject "  # noqa: SIM905
    "label emotion sentiment category class rating score product thread parent email".split()
)
_USUAL_WORDS = _TEXT_WORDS | _QUALIFIERS | _MAYBE_TEXT_WORDS | _OTHER_WORDS
_SENTENCE_WORDS = 3
_LISTED_COLUMNS = 30


def find_column(
    columns: Sequence[str], wanted: str | int, *, source: str = "the table", kind: str = "column"
) -> int:
    """Return the index of the column that a user called `wanted`.

    An exact name wins, then a name that differs only in case and spacing, then a position
    counted from 1.

    Raises:
        InputError: If no column or several fit. The message lists the columns.
    """
    wanted = str(wanted)
    found = [index for index, name in enumerate(columns) if name == wanted] or [
        index for index, name in enumerate(columns) if name_key(name) == name_key(wanted)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        positions = " or ".join(str(index + 1) for index in found)
        raise InputError(
            f"Expected one {kind} named {wanted!r} in {source}, but there are {len(found)}. "
            f"Give its position instead: {positions}."
        )
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    raise InputError(
        f"Expected a {kind} {wanted!r} in {source}, but its {kind}s are {list_names(columns)}. "
        "Give one of these names, or a position counted from 1."
    )


def detect_text_column(
    columns: Sequence[str], sample: Sequence[Sequence[object]], *, source: str = "the table"
) -> int:
    """Return the index of the column that plainly holds the texts.

    Args:
        columns: The columns' names.
        sample: For each column, some of its values. A few hundred are plenty.
        source: What to call the table in a message.

    Raises:
        InputError: If no column or several could be meant. The message lists the candidates.
    """
    if len(columns) == 1:
        return 0
    values = [[text for cell in cells if (text := cell_text(cell).strip())] for cells in sample]
    worded = [i for i, texts in enumerate(values) if 2 * sum(map(is_figure, texts)) < len(texts)]
    prose = [i for i in worded if fmean(map(count_words, values[i])) >= _SENTENCE_WORDS]
    named = [i for i, name in enumerate(columns) if names_texts(name)]
    unnamed = [i for i in worded if not _OTHER_WORDS.intersection(_words(columns[i])[-1:])]

    candidates = (
        [i for i in named if name_key(columns[i]) == "text"]
        or [i for i in named if i in prose]
        # A "feedback" column of Good and Bad, beside sentences, is not obviously the one.
        or sorted({*(i for i in named if i in worded or not values[i]), *set(unnamed) & set(prose)})
        or prose
        or [i for i in unnamed if any(count_words(text) > 1 for text in values[i])]
    )
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"Expected one obvious text column in {source}, but these could each be it: "
            f"{list_names([columns[i] for i in candidates])}. Choose with --text-column "
            "(text_column= in Python)."
        )
    raise InputError(
        f"Expected a column of text in {source}, but none of {list_names(columns)} looks like "
        "one. Choose with --text-column (text_column= in Python)."
    )


def name_key(name: str) -> str:
    """Return what is left of a column's name without its case and spacing."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_usual_name(name: str) -> bool:
    """Whether `name` is one that tables often give a column, and no one would write as a text."""
    if not re.fullmatch(r"[\w\s#/-]{1,40}", name):
        return False
    words = _words(name)
    usual = [word in _USUAL_WORDS for word in words]
    # Before an underscore anything goes: ticket_id, survey_answer.
    return bool(words) and (all(usual) or (usual[-1] and "_" in name and " " not in name))


def distinct_names(names: Sequence[str]) -> list[str]:
    """Return `names` with repeats numbered, for formats whose columns cannot share a name."""
    taken = set(names)
    distinct: dict[str, None] = {}
    for name in names:
        if name in distinct:
            name = next(new for number in count(2) if (new := f"{name}_{number}") not in taken)
            taken.add(name)
        distinct[name] = None
    return list(distinct)


def list_names(names: Iterable[str]) -> str:
    """Quote `names` for a message, cutting long ones and a long list short."""
    quoted = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names]
    more = f" and {len(quoted) - _LISTED_COLUMNS} more" if len(quoted) > _LISTED_COLUMNS else ""
    return ", ".join(quoted[:_LISTED_COLUMNS]) + more


def names_texts(name: str) -> bool:
    """Whether `name` is such as "text" or "Customer feedback"."""
    words = set(_words(name))
    return bool(words & _TEXT_WORDS) and words <= _TEXT_WORDS | _QUALIFIERS


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    words = re.findall(r"[^\W_]+", spaced)
    return [word if word == "class" else word.removesuffix("s") for word in words]
