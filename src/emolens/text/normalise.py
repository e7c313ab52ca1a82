"""Splits informal text into pieces and spells each one plainly, keeping what carries emotion."""

import html
import re
from collections.abc import Callable

from emolens.text.cells import compatible

# Follows a word that was shouted or stretched. It is a spare entry of BERT's vocabulary.
EMPHASIS = "[unused0]"

_EMOTICONS = {
    face: emoji
    for emoji, faces in {
        "🙂": ":) :-) =) :] =] (: ^_^ ^^ ^.^",
        "😀": ":D :-D =D",
        "😆": "xD XD",
        "😉": ";) ;-) ;D",
        "😛": ":P :p :-P :-p =P =p ;P ;p",
        "🙁": ":( :-( =( :[ =[ ):",
        "😢": ":'( :’( ;( ;_; T_T T.T",
        "😠": ">:( >:-( >.< >_<",
        "😕": ":/ :-/ =/ :\\ :S :s",
        "😐": ":| :-| -_- -.-",
        "😮": ":O :o :-O :-o o_O O_o O_O o.O",
        "😧": "D:",
        "😘": ":* :-*",
        "❤": "<3",
        "💔": "</3",
    }.items()
    for face in faces.split()
}


def _emoticon_pattern(face: str) -> str:
    # "(see above):" and "AD:" end in no face, and "note:Done" and "<30" begin with none.
    before = r"(?<!\S)" if face[0].isalnum() or face[0] in "()" else ""
    after = "" if face[-1] in "()" and face[0] == ":" else r"(?![\w/\\*])"
    return f"{before}{re.escape(face)}+{after}"


PIECE = re.compile(
    rf"""
      (?P<link>(?:https?://|www\.)\S+)
    | (?P<name>(?<!\w)@\w+|\[NAME\])
    | (?P<entity>&(?:amp|quot|lt|gt|apos|nbsp|\#39);)
    | (?P<face>{"|".join(map(_emoticon_pattern, sorted(_EMOTICONS, key=len, reverse=True)))})
    | (?P<word>[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad])*)
    | (?P<symbol>\S)(?P=symbol)*
    """,
    re.VERBOSE,
)
_STRETCH = re.compile(r"([^\W\d])\1\1+")
_PLAIN_MARKS = str.maketrans("‘’ʼ`´“”–—", "'''''\"\"--")
# Skin tones, variation selectors and joiners change how an emoji looks, not what it says.
_DECORATION = re.compile("[\U0001f3fb-\U0001f3ff\ufe0e\ufe0f\u200b-\u200f\u2060\ufeff]")


def spell(piece: re.Match[str], is_word: Callable[[str], bool]) -> list[str]:
    """The plain spelling of one match of `PIECE`; `is_word` tells how far to shorten "gooood"."""
    text = piece[0]
    match piece.lastgroup:
        case "word":
            return _spell_word(text, is_word)
        case "link":
            return ["link"]
        case "name":
            return ["someone"]
        case "entity":
            return [html.unescape(text)]
        case "face":
            faces = (text[:length] for length in (4, 3, 2))
            return [next(_EMOTICONS[face] for face in faces if face in _EMOTICONS)]
    if _DECORATION.match(text):
        return []
    symbol = compatible(text[0].translate(_PLAIN_MARKS))
    return [symbol] * min(len(text), 3)


def _spell_word(text: str, is_word: Callable[[str], bool]) -> list[str]:
    text = compatible(text)
    word = text.lower()
    if not is_word(word) and _STRETCH.search(word):
        double, single = _STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word)
        prefer_double = is_word(double) and (len(single) > 2 or single == "to")
        return [double if prefer_double or not is_word(single) else single, EMPHASIS]
    return [word, EMPHASIS] if len(text) > 2 and text.isupper() else [word]
