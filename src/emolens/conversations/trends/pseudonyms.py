"""Replacing people's names, in columns and inside texts."""

import re
from collections.abc import Sequence
from functools import cached_property

from emolens.text.language import common_english

_SOMEONE = "[name]"
_TOKEN = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<sign>[@＠]|\b(?:u|user)/)(?P<mention>\w+(?:[.-]\w+)*)"
    r"|(?P<run>\w+(?:[^\w\s@＠/,]+\w+)*)"
)
# A full name becomes a pseudonym for each of its parts.
_REPEATS = re.compile(r"(?:\[name\] )?(Person \d+|\[name\])(?: (?:\1|\[name\])(?!\d))*")
_WORD = re.compile(r"\w+")
_CORE = re.compile(r"\w(?:.*\w)?", re.S)
_NAME_BREAK = re.compile(r"[\s.,]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_LONGEST_UNSPACED = 12
# Parts of account names that identify nobody.
_PLAIN_WORDS = frozenset(
    "a am an and are as at be but by do for he i if in is it me my no not of on or so the this "  # noqa: SIM905
    "to up us was we you admin agent bot customer guest help none service support team user".split()
)
# Among this many accounts most everyday words are somebody's name, and point to no one.
_CROWD = 5000


class Pseudonyms:
    """Calls each person "Person 1", "Person 2" and so on, in the order in which they come up."""

    def __init__(self, people: Sequence[str]) -> None:
        self._people = people
        self._numbers: dict[str, int] = {}

    def person(self, name: str) -> str:
        key = _key(name)
        return f"Person {self._numbers.setdefault(key, len(self._numbers) + 1)}"

    def value(self, cell: str) -> str:
        """A thread's or group's name, which may be a person's."""
        is_person = _key(cell) in self._whole_names and not cell.isdigit()
        return self.person(cell) if is_person else self.text(cell)

    def text(self, text: str) -> str:
        """`text` without @mentions, email addresses, or the people's names and parts of them."""
        masked = _TOKEN.sub(self._token, text)
        return _REPEATS.sub(r"\1", masked)

    @cached_property
    def _whole_names(self) -> set[str]:
        return {name.casefold() if name.isidentifier() else _key(name) for name in self._people}

    @cached_property
    def _parts(self) -> dict[str, str | None]:
        """Each first name or surname, and the one person who has it, if only one does."""
        parts: dict[str, str | None] = {}
        for name in self._whole_names:
            if not name.isidentifier() and (_NAME_BREAK.search(name) or "@" in name):
                for part in filter(None, map(_key, _NAME_BREAK.split(name.partition("@")[0]))):
                    if len(part) > 1 and not part.isdigit():
                        parts[part] = name if parts.get(part, name) == name else None
        return parts

    def _token(self, match: re.Match[str]) -> str:
        if match["email"]:
            return self._known(match["email"]) or "[email]"
        if name := match["mention"]:
            return match["sign"] + (self._known(name) or self.person(name))
        is_address = match.start() == 0 and match.string[match.end() :][:1] in (":", ",")
        if is_address and len(match[0]) > 1 and (known := self._known(match[0])):
            return known
        return self._word(match[0]) or _WORD.sub(
            lambda word: self._word(word[0]) or self._unspaced(word[0]), match[0]
        )

    def _word(self, word: str) -> str | None:
        folded = word.casefold()
        if len(word) < 2 or folded in _PLAIN_WORDS or (word.isdigit() and len(word) < 5):
            return None
        if len(self._people) > _CROWD and word.islower() and word in common_english():
            return None
        return self._known(word)

    def _known(self, word: str) -> str | None:
        key = _key(word)
        if key in self._whole_names:
            return self.person(key)
        if key in self._parts:
            return self.person(owner) if (owner := self._parts[key]) else _SOMEONE
        return None

    def _unspaced(self, word: str) -> str:
        """Chinese, Japanese, Korean and Thai put no space after a name."""
        if not _UNSPACED.search(word):
            return word
        pieces, start = [], 0
        while start < len(word):
            stops = range(min(len(word), start + _LONGEST_UNSPACED), start + 1, -1)
            found = ((name, stop) for stop in stops if (name := self._word(word[start:stop])))
            piece, start = next(found, (word[start], start + 1))
            pieces.append(piece)
        return "".join(pieces)


class RealNames(Pseudonyms):
    """Leaves every name as it is."""

    def person(self, name: str) -> str:
        return name

    def value(self, cell: str) -> str:
        return cell

    def text(self, text: str) -> str:
        return text


def _key(name: str) -> str:
    """A name without its case or the marks around it, as in @Ann or [ann]."""
    core = _CORE.search(name)
    return (core[0] if core else name).casefold()
