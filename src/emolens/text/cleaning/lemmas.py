"""IERT-HDLMWEP's cleaning: tagged lemmas, with negated words turned into their antonyms."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from emolens.errors import require_extra
from emolens.text.cleaning.cleaner import Cleaner, Word, pieces
from emolens.text.cleaning.english import SLANG, STOP_WORDS, antonyms, expanded
from emolens.text.normalise import PIECE, spell

# The Penn Treebank's word tags. Models store their positions, so only append.
TAGS = """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO
UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB""".split()  # noqa: SIM905

_FACES = dict(
    zip(
        "🙂😀😆😉😛🙁😢😠😕😐😮😧😘❤💔",
        "happy happy laugh wink playful sad cry angry unsure indifferent surprise horror kiss "  # noqa: SIM905
        "love heartbreak".split(),
        strict=True,
    )
)
_NEGATIONS = ("no", "not", "never")
_NOT = "not"
_PAUSE = ""  # stands for punctuation, which ends the reach of a negation
_NOT_LETTERS = re.compile("[^a-z]")
_LONGEST_WORD = 40


class LemmaCleaner(Cleaner):
    """TextBlob's pattern tagger looks words up, or goes by their endings; simplemma lemmatises."""

    def __init__(self) -> None:
        require_extra("papers", "textblob", "simplemma")
        from simplemma import lemmatize
        from textblob.en import lexicon, parser

        super().__init__(self._lemmas, _with_antonyms)
        self._lemmatize, self._tagger = lemmatize, parser
        # Both load on first use, which would not be safe between threads.
        self._known: dict[str, str] = dict(lexicon.items())
        lemmatize("words", "en")

    def _lemmas(self, chunk: str) -> Iterator[Word]:
        for piece in pieces(chunk):
            words = self._spelled_out(piece)
            if not words and piece.tag == "symbol" and piece.text in ".,;:!?":
                yield piece._replace(text=_PAUSE)
            for word in words:
                tag = self._known.get(word) or self._tagger.find_tags([word])[0][1]
                lemma = _NOT if word in _NEGATIONS else self._lemmatize(word, "en").lower()
                if word not in STOP_WORDS and lemma not in STOP_WORDS:
                    yield Word(lemma, piece.start, piece.end, tag.partition("|")[0])

    def _spelled_out(self, piece: Word) -> list[str]:
        """Emoticons, case, elongations, acronyms, contractions, digits and non-ASCII letters."""
        if piece.tag == "word":
            word = self._shortened(piece.text.lower())
            words = [part for long in SLANG.get(word, [word]) for part in expanded(long)]
        elif unicodedata.category(piece.text) == "So":
            words = (_FACES.get(piece.text) or unicodedata.name(piece.text, "")).lower().split()
        else:
            return []
        letters = (_NOT_LETTERS.sub("", unicodedata.normalize("NFKD", word)) for word in words)
        return [word for word in letters if 0 < len(word) <= _LONGEST_WORD]

    def _shortened(self, word: str) -> str:
        if word in self._known and word.isascii():
            return word
        whole = PIECE.fullmatch(word)
        if whole is None or whole.lastgroup != "word":
            return word
        return spell(whole, lambda short: short in self._known or short in SLANG)[0]


def _with_antonyms(words: Iterable[Word]) -> list[Word]:
    """Turn "not good" into "bad". Where the next word has no antonym, "not" stays."""
    opposites = antonyms()
    kept: list[Word] = []
    negated = False
    for word in words:
        if negated and (opposite := opposites.get((word.text, word.tag[:2]))):
            kept[-1] = word._replace(text=opposite, start=kept[-1].start)
        elif word.text != _PAUSE:
            kept.append(word)
        negated = word.text == _NOT
    return kept
