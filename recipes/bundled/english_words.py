"""Rebuilds the language check's list of common English words.

python -m recipes.bundled.english_words DATA > src/emolens/text/english_words.txt
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from recipes.bundled.sources import brighter, pool

LISTED_WORDS = 6000


def shares(texts: Iterable[str]) -> Counter[str]:
    """The share of texts in which each word stands, with and without its apostrophe part."""
    texts = [text.lower().replace("’", "'") for text in texts]
    found = (set(re.findall(r"[^\W\d]+", t) + re.findall(r"[a-z]+'[a-z]+", t)) for t in texts)
    counts = Counter(word for words in found for word in words)
    return Counter({word: count / len(texts) for word, count in counts.items()})


def main(data: Path) -> None:
    english = shares(pool(data, "scored")[0] + pool(data, "unscored")[0])
    others = [shares(brighter(data, "train", code)[0]) for code in ("deu", "esp", "ptbr")]
    # "die" and "con" are English too, but say more for another language.
    words = [
        word
        for word, share in english.most_common()
        if word.isascii() and all(other[word] < max(3 * share, 0.002) for other in others)
    ]
    print("\n".join(sorted(words[:LISTED_WORDS])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
