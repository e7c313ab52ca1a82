"""Prints src/emolens/text/cleaning/antonyms.txt from WordNet 3.0's database files.

python -m recipes.antonyms /usr/share/wordnet    (the folder of Debian's wordnet-base)
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

_LICENCE_LINE = re.compile(r"  \d+ ?(.*)")


def opposites(folder: Path, part_of_speech: str) -> Iterator[tuple[str, str]]:
    """The antonym of each word's commonest sense, for words that WordNet's tagged corpus has."""
    synsets = {fields[0]: fields for fields in _records(folder / f"data.{part_of_speech}")}
    for word, _, _, kinds, *rest in _records(folder / f"index.{part_of_speech}"):
        _, tagged_senses, commonest, *_ = rest[int(kinds) :]
        fields = synsets[commonest]
        members = _members(fields)
        pointers = fields[5 + 2 * len(members) : fields.index("|")]
        for place in range(0, len(pointers), 4):
            if pointers[place] == "!" and int(tagged_senses):
                _, target, _, ends = pointers[place : place + 4]
                opposite = _members(synsets[target])[int(ends[2:], 16) - 1]
                if members[int(ends[:2], 16) - 1] == word and (word + opposite).isalpha():
                    yield word, opposite


def _records(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line[0] != " "]


def _members(fields: list[str]) -> list[str]:
    return [word.partition("(")[0].lower() for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]


if __name__ == "__main__":
    wordnet = Path(sys.argv[1])
    print("# Antonyms drawn from WordNet 3.0 by recipes/antonyms.py, under this licence:\n#")
    for line in (wordnet / "data.adj").read_text().splitlines():
        if licence := _LICENCE_LINE.match(line):
            print(f"# {licence[1]}".rstrip())
    for part, tag in {"adj": "JJ", "adv": "RB", "verb": "VB"}.items():
        for word, opposite in dict(opposites(wordnet, part)).items():
            print(word, tag, opposite)
