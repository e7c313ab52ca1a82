"""Small tables of informal English: slang, contractions, negators and stop words."""

from functools import cache
from importlib.resources import files


def _table(entries: str) -> dict[str, list[str]]:
    return {short: long for short, *long in map(str.split, entries.split(","))}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Only forms that are no ordinary word as well: "rip" and "cos" are left alone.
SLANG = _table("""
    2day today, 2moro tomorrow, 2morrow tomorrow, 2nite tonight, 4ever forever, abt about,
    afaik as far as i know, asap as soon as possible, b4 before, bc because, bday birthday,
    bf boyfriend, bff best friend, brb be right back, btw by the way, coz because, cuz because,
    dunno do not know, fav favourite, fave favourite, ffs for fuck sake, fml fuck my life,
    fomo fear of missing out, ftw for the win, fyi for your information, gf girlfriend,
    gimme give me, gonna going to, gotta got to, gr8 great, gud good, h8 hate,
    idc i do not care, idk i do not know, ikr i know right, ily i love you, imho in my opinion,
    imma i am going to, imo in my opinion, irl in real life, jk just kidding, kinda kind of,
    l8r later, lemme let me, lmao laughing hard, lmfao laughing hard, lol laughing out loud,
    luv love, msg message, ngl honestly, nite night, nvm never mind, omfg oh my god,
    omg oh my god, outta out of, pls please, plz please, ppl people, prolly probably,
    rly really, rn right now, rofl laughing hard, smh shaking my head, sorta sort of,
    srsly seriously, sry sorry, sux sucks, tbh to be honest, thanx thanks, tho though,
    thnx thanks, thru through, thx thanks, tmrw tomorrow, tonite tonight,
    ttyl talk to you later, ty thank you, u you, ur your, wanna want to, wat what,
    wtf what the fuck, wth what the hell, xoxo hugs and kisses, yall you all
""")
NEGATORS = _set("no not never neither nor none nobody nothing nowhere without hardly")
STOP_WORDS = _set("""
    a about above after again all also am an and any are as at be because been before being below
    between both but by can could did do does doing down during each few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just
    me might more most must my myself now of off on once only or other our ours ourselves out
    over own same shall she should so some such than that the their theirs them themselves then
    there these they this those through to too under until up us very was we were what when where
    which while who whom why will with would you your yours yourself yourselves
""")

_AUXILIARIES = _set("are could did do does had has have is must need should was were would")
_CONTRACTIONS = (
    _table("""
        can't can not, cant can not, cannot can not, won't will not, wont will not,
        shan't shall not, ain't is not, aint is not, let's let us, im i am, ive i have,
        youre you are, youve you have, theyre they are, thats that is, hes he is, shes she is
    """)
    | {f"{verb}n't": [verb, "not"] for verb in _AUXILIARIES}
    | {f"{verb}nt": [verb, "not"] for verb in _AUXILIARIES}
)
# "'s" may be "is", "has" or a possessive, so it is dropped.
_ENDINGS = _table("m am, re are, ve have, ll will, d would, s")


def expanded(word: str) -> list[str]:
    """A lower-case word, or the words that it contracts."""
    stem, _, ending = word.partition("'")
    return _CONTRACTIONS.get(word) or ([stem, *_ENDINGS[ending]] if ending in _ENDINGS else [word])


def negates(word: str) -> bool:
    return not NEGATORS.isdisjoint(expanded(word))


@cache
def antonyms() -> dict[tuple[str, str], str]:
    """WordNet's opposites of common words, by the word and its class: "JJ", "RB" or "VB"."""
    lines = files(__package__).joinpath("antonyms.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {(word, tag): opposite for word, tag, opposite in rows}
