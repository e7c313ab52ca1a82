"""The project's own model-labelled examples: written ones, and ones generated from word lists."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from emolens.text.fingerprints import fingerprints
from recipes.bundled.sources import COLUMNS, Labelled, column, tab_rows

# basic label | fine label: adjectives
ADJECTIVES = {
    "anger|anger": "angry mad furious livid outraged enraged irate fuming cross incensed",
    "anger|annoyance": "annoyed irritated frustrated bothered exasperated aggravated",
    "disgust|disgust": "disgusted repulsed revolted sickened nauseated repelled",
    "fear|fear": "afraid scared frightened terrified petrified fearful alarmed spooked",
    "fear|nervousness": "worried anxious nervous uneasy apprehensive panicky",
    "joy|joy": "happy glad pleased delighted cheerful overjoyed satisfied content",
    "joy|excitement": "excited thrilled ecstatic enthusiastic",
    "joy|pride": "proud",
    "joy|relief": "relieved",
    "joy|gratitude": "grateful thankful",
    "sadness|sadness": "sad unhappy miserable depressed heartbroken lonely gloomy devastated",
    "sadness|disappointment": "disappointed disheartened dismayed",
    "surprise|surprise": "surprised shocked astonished stunned startled amazed astounded",
}
# basic label | fine label: faces and signs
EMOJI = {
    "anger|anger": "😡 😠 🤬 👿 💢 🖕 😾 🗯",
    "anger|annoyance": "😤 🙄 😒 🤦 👎",
    "disgust|disgust": "🤢 🤮",
    "fear|fear": "😨 😰 😱 😧 🫣",
    "fear|nervousness": "😟 😬",
    "joy|joy": "😀 😃 😄 😁 😊 ☺ 🙂 🤗 😸 😺 😇 😎 😋 :) :D",
    "joy|amusement": "😂 🤣 😆 😹 😜 😝",
    "joy|excitement": "🎉 🥳 🤩 🎊 🙌",
    "joy|love": "😍 🥰 😘 😻 ❤ 💕 💖 💗 💓 💞 💘 💝 💙 💚 💛 💜 🧡 🤍 🫶 ♥ <3",
    "sadness|sadness": "😢 😭 😔 ☹ 🙁 😿 💔 😥 😪 🥀 :( :'(",
    "sadness|disappointment": "😞 😩 😫 😣",
    "surprise|surprise": "😮 😯 😲 🤯 😳 🙀 😦",
    "neutral|neutral": "📦 📅 📍 📎 📝 🚗 🚌 🏠 ☕ 🍎 💻 📱 ⏰ 🔑 📚 🌳 🛒 ✉ ➡ 😐",
}
SUBJECTS = ["I am", "I'm", "I was", "We are", "We're", "We were", "She is", "He was", "They are"]
NEGATORS = [
    "not",
    "not at all",
    "not really",
    "not very",
    "never",
    "no longer",
    "far from",
    "hardly",
]
DEGREES = ["", "", "so", "really", "very", "absolutely", "quite", "still", "a bit"]
ENDINGS = [
    *("", "", "today", "right now", "about it", "about the result", "by the news", "at work"),
    *("with the service", "with my order", "about the change", "that they called", "to hear that"),
    *("about what happened", "with how it turned out", "that it is over", "by their reply"),
]


def target(basic: str, fine: str, certainty: float = 0.93) -> np.ndarray:
    """Soft targets, since these labels are a model's opinion. Several names are joined by |."""
    values = np.full(COLUMNS, 0.006, np.float32)
    values[[column("basic", label) for label in basic.split("|")]] = certainty
    values[[column("fine", label) for label in fine.split("|")]] = certainty * 0.8
    return values


def written(split: str) -> tuple[list[str], np.ndarray, list[str]]:
    """Texts, targets and themes of the "train" split, or of the tenth held out as "dev"."""
    files = sorted(Path(__file__).with_name("data").glob("*.tsv"))
    rows = [row for path in files for row in tab_rows(path)[1:]]
    # Texts that differ only in an emoticon stay on one side.
    held_out = fingerprints(re.sub("[:;=]", "", row[0]) for row in rows) % 10 == 0
    rows = [row for row, out in zip(rows, held_out, strict=True) if out == (split == "dev")]
    targets = np.stack([target(basic, fine) for _, basic, fine, _ in rows])
    return [row[0] for row in rows], targets, [row[3] for row in rows]


def generated(plain: Sequence[str]) -> Labelled:
    """Negated and affirmed feelings, and emoji that colour the `plain` texts."""
    chance = random.Random(0)
    rows = dict([*_negations(chance), *_emoji(plain, chance)])
    return list(rows), np.stack(list(rows.values()))


def sharpened(texts: Sequence[str], scores: np.ndarray) -> Labelled:
    """Short unhappy texts with an unhappy face, which tells what kind of unhappiness is meant."""
    chance = random.Random(0)
    kinds = ["anger|anger", "disgust|disgust", "fear|fear", "sadness|sadness"]
    pools = [
        [
            row
            for row in np.flatnonzero(scores[:, column("basic", kind.split("|")[0])] > 0.5)
            if len(texts[row].split()) <= 12
        ]
        for kind in kinds
    ]
    rows = {}
    for kind in kinds * 900:
        row, faces = chance.choice(chance.choice(pools)), EMOJI[kind].split()
        face = chance.choice(faces[:3])  # the commonest
        rows[f"{texts[row]} {face}"] = np.maximum(target(*kind.split("|")), 0.4 * scores[row])
    return list(rows), np.stack(list(rows.values()))


def _negations(chance: random.Random) -> Iterator[tuple[str, np.ndarray]]:
    def sentence(modifiers: list[str], adjective: str) -> str:
        parts = [
            chance.choice(SUBJECTS),
            chance.choice(modifiers),
            adjective,
            chance.choice(ENDINGS),
        ]
        return " ".join(filter(None, parts)) + chance.choice(["", ".", "."])

    displeased = (2 * target("sadness", "disappointment") + target("anger", "disapproval")) / 3
    for labels, adjectives in ADJECTIVES.items():
        basic, fine = labels.split("|")
        negated = displeased if basic == "joy" else target("neutral", "neutral", 0.8)
        for adjective in adjectives.split() * 25:
            yield sentence(DEGREES, adjective), target(basic, fine)
            yield sentence(NEGATORS, adjective), negated


def _emoji(plain: Sequence[str], chance: random.Random) -> Iterator[tuple[str, np.ndarray]]:
    for labels, signs in EMOJI.items():
        values = target(*labels.split("|"), 0.88)
        for sign in signs.split():
            yield from ((sign * times, values) for times in (1, 2, 3))
        for _ in range(900):
            text = chance.choice(plain).rstrip(chance.choice([".", ""]))
            run = " ".join(chance.choices(signs.split(), k=chance.choice([1, 1, 1, 2, 3])))
            yield (f"{text} {run}" if chance.random() < 0.88 else f"{run} {text}"), values
