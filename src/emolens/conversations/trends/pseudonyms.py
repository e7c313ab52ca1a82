"""Replacing people's names, in columns and inside texts."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from emolens.text.language import common_english

_SOMEONE = "[name]"
_CONTACT = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]+(?:['’][\w.+-]+)?@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<sign>[@＠]|\b(?:u|user)/)(?P<mention>\w+(?:[.-]\w+)*)"
)
_FULL_NAME = re.compile(r"\b([A-Z][a-z]+) (?=([A-Z][a-z]+)\b)")
_RUN = re.compile(r"\w+(?:[^\w\s@＠/,]+\w+)*")
# A full name becomes a pseudonym for each of its parts.
_REPEATS = re.compile(r"(?:\[name\] )?(Person \d+|\[name\])(?: (?:\1|\[name\])(?!\d))*")
_WORD = re.compile(r"(\w+)")
_CORE = re.compile(r"\w(?:.*\w)?", re.S)
_NAME_BREAK = re.compile(r"[\s.,]")
_ACCENT = re.compile("[\u0300-\u036f]")
_MOST_JOINED = 4  # words in a name such as Mary-Jane.O'Brien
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
        text = _FULL_NAME.sub(self._as_handle, text)
        pieces, done = [], 0
        for match in _CONTACT.finditer(text):
            pieces += [_RUN.sub(self._run, text[done : match.start()]), self._contact(match)]
            done = match.end()
        return _REPEATS.sub(r"\1", "".join([*pieces, _RUN.sub(self._run, text[done:])]))

    @cached_property
    def _whole_names(self) -> set[str]:
        return set(map(_key, self._people))

    @cached_property
    def _parts(self) -> dict[str, str | None]:
        """Each first name or surname, and the one person who has it, if only one does."""
        parts: dict[str, str | None] = {}
        everyday = common_english()
        for name in self._whole_names:
            if name.isalnum():
                continue
            words = []
            if not name.isidentifier():
                words = list(map(_key, _NAME_BREAK.split(name.partition("@")[0])))
            # Accounts such as the_angry_cat would take everyday words out of every post.
            pieces = "_".join(words or [name]).replace("-", "_").split("_")
            for part in words + [p for p in pieces if p.isalpha() and p not in everyday]:
                if len(part) > 1 and not part.isdigit() and part != name:
                    parts[part] = name if parts.get(part, name) == name else None
        return parts

    def _as_handle(self, match: re.Match[str]) -> str:
        """Spell John Smith as john_smith or johnsmith, if someone's account is called that."""
        first, last = match.groups()
        joints = (j for j in ("_", "-", "") if (first + j + last).lower() in self._whole_names)
        return first + next(joints, " ")

    def _contact(self, match: re.Match[str]) -> str:
        if name := match["mention"]:
            return match["sign"] + (self._known(name) or self.person(name))
        return self._known(match["email"]) or "[email]"

    def _run(self, match: re.Match[str]) -> str:
        """Words joined by marks, of which any stretch may be a name, as in O'Brien's."""
        is_address = match.start() == 0 and match.string.startswith((":", ","), match.end())
        if is_address and len(match[0]) > 1 and (known := self._known(match[0])):
            return known
        if whole := self._word(match[0]):
            return whole
        pieces = _WORD.split(match[0])  # the words are at the odd places
        for start in range(1, len(pieces), 2):
            for stop in range(min(len(pieces) - 1, start + 2 * _MOST_JOINED - 1), start, -2):
                if pieces[start] and (name := self._word("".join(pieces[start:stop]))):
                    pieces[start:stop] = [name, *[""] * (stop - start - 1)]
                    break
            else:
                pieces[start] = self._unspaced(pieces[start])
        return "".join(pieces)

    def _word(self, word: str) -> str | None:
        folded = word.casefold()
        if len(word) < 2 or folded in _PLAIN_WORDS or (word.isdigit() and len(word) < 5):
            return None
        if len(self._people) > _CROWD and word.islower() and word in common_english():
            return None
        return self._known(word) or self._known(word.strip("_"))  # _ann_ is Markdown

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
    """A name without its case, its accents or the marks around it, as in @Ann or [ann]."""
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFD", name)).replace("’", "'")
    elif name.isidentifier():
        return name.casefold()
    core = _CORE.search(name)
    return (core[0] if core else name).casefold()
