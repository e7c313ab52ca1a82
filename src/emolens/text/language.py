"""The language check: a text is foreign to a model only on strong evidence."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files

import pycld2

from emolens.text.cells import compatible

_SAMPLE_CHARACTERS = 900
_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[\w.+-]*[@#][\w.]+|<\w+>")
_WORD = re.compile(r"[^\W\d_]+")
# Two different letters in a row from a script other than Latin; kaomoji such as ಠ_ಠ have none.
_OTHER_SCRIPT_LETTER = r"[^\W\d_\x00-\u02ff\u1d00-\u1eff]"
_OTHER_SCRIPT_WORD = re.compile(
    rf"({_OTHER_SCRIPT_LETTER})[\u0900-\u0e7f]?(?!\1){_OTHER_SCRIPT_LETTER}"
)
# Unknown, and Scots and Pig Latin, which the detector sees in informal English.
_NO_EVIDENCE = frozenset({"un", "sco", "zzp"})


def foreign_language(text: str, accepted: Collection[str]) -> str | None:
    """The ISO code of the language of `text`, if that is clearly none of `accepted`."""
    if len(text) > _SAMPLE_CHARACTERS:
        part, middle = _SAMPLE_CHARACTERS // 3, len(text) // 2
        text = f"{text[:part]} {text[middle : middle + part]} {text[-part:]}"
    english = common_english()
    # Most texts leave here, at a quarter of the detector's cost.
    if "en" in accepted and _mostly(english, text.lower().split()):
        return None
    prose = _NOT_PROSE.sub(" ", compatible(text))
    words = _WORD.findall(prose.lower())
    if "en" in accepted and _mostly(english, words):
        return None
    if len(set(words)) < 3 and not _OTHER_SCRIPT_WORD.search(prose):
        return None
    if set(accepted) == {"en"}:
        # The word list has ruled out the one accepted language, so a guess is evidence enough.
        # Without a hint, the detector takes short Spanish texts for English.
        return _detect(prose, accepted, guess=True) or _detect(prose, accepted, "es", guess=True)
    # This hint keeps Spanish from being taken for Galician, or Russian for Ukrainian.
    return _detect(prose, accepted, ",".join(sorted(accepted)), guess=False)


def languages_of(texts: Sequence[str]) -> list[str]:
    """The languages of at least one in 200 of `texts`, commonest first; [] if most are unclear."""
    sample = texts[:: max(1, len(texts) // 20_000)]
    found = Counter(filter(None, (foreign_language(text, ()) for text in sample)))
    if found.total() * 2 < len(sample):
        return []
    return [code for code, count in found.most_common() if count * 200 >= found.total()]


def _detect(prose: str, accepted: Collection[str], hint: str = "", *, guess: bool) -> str | None:
    reliable, _, found = pycld2.detect(
        prose, isPlainText=True, bestEffort=guess, hintLanguageHTTPHeaders=hint
    )
    code = found[0][1].partition("-")[0]
    return code if reliable and code not in accepted and code not in _NO_EVIDENCE else None


def _mostly(vocabulary: frozenset[str], words: list[str]) -> bool:
    return 2 * sum(map(vocabulary.__contains__, words)) > len(words)


@cache
def common_english() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("english_words.txt").read_text("utf-8").split())
