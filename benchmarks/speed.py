"""emolens beside its peers: texts a second, one short text, and a cold start.

    python benchmarks/speed.py DATA_FOLDER [--texts goemotions|tweets] [--json FILE]

Every text is distinct, and tokenising is included. Each round loads emolens afresh, so that its
cache of words starts empty. Rounds take turns among the tools, and each figure is their median.
"""

import argparse
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import peers
from support import goemotions, machine, run_python, seconds, tweets

import emolens

ROUNDS = 7
PEER = "RoBERTa-base, int8 ONNX"
LAYOUTS = [
    {"one_batch_a_core": True, "batch_tokens": 256},
    {"one_batch_a_core": False, "batch_tokens": 384},
]
WARM_UP = [f"Warming up with text number {number}, and no more." for number in range(16)]


def fresh(name: str) -> peers.Scorer:
    return emolens.load(name, label_set="fine").predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--texts", choices=["goemotions", "tweets"], default="goemotions")
    parser.add_argument(
        "--cache", type=Path, default=Path("runs/peers"), help="for the peers' files"
    )
    parser.add_argument("--json", type=Path, help="also write the figures here")
    arguments = parser.parse_args()
    data, cache = arguments.data, arguments.cache
    texts = goemotions(data) if arguments.texts == "goemotions" else tweets(data, 5400)
    roberta, distilled = (
        peers.classifier_folder(name, cache) for name in (peers.ROBERTA, peers.DISTILROBERTA)
    )
    plain, in_batches = peers.pipelines(roberta)
    int8_peers = {
        PEER: partial(peers.int8, roberta),
        f"{PEER}, tuned": partial(peers.int8, roberta, tuned=True),
        "DistilRoBERTa, int8 ONNX": partial(peers.int8, distilled),
    }
    # Name, scorer, and how many texts it is timed on. A name's best variant counts.
    rivals = [
        (name, scorer(**layout), 400) for name, scorer in int8_peers.items() for layout in LAYOUTS
    ]
    rivals += [
        ("RoBERTa-base, pipeline", plain, 40),
        ("RoBERTa-base, pipeline on sorted batches", in_batches, 192),
        ("fastText", peers.fasttext_model(data, cache), len(texts)),
    ]
    short = [text for text in texts if 8 <= len(text.split()) <= 14]
    rates, latencies = defaultdict(list), defaultdict(list)
    for round_number in range(ROUNDS):
        ours = [(f"emolens {name}", fresh(name), len(texts)) for name in ("default", "fast")]
        for variant, (name, score, count) in enumerate(ours + rivals):
            score(WARM_UP)
            singles = short[round_number * 20 :][:20]
            latencies[name, variant] += [seconds(partial(score, [text])) for text in singles]
            sample = texts if count == len(texts) else texts[round_number::ROUNDS][:count]
            rates[name, variant].append(len(sample) / seconds(partial(score, sample)))

    figures = {
        name: {
            "texts_a_second": max(median(each) for (n, _), each in rates.items() if n == name),
            "one_text_ms": 1000
            * min(median(each) for (n, _), each in latencies.items() if n == name),
        }
        for name, _ in rates
    }
    print(f"{machine()}; {len(texts):,} {arguments.texts} texts\n")
    print("| Tool | Texts a second | × peer | One short text, ms | × peer |")
    print("|---|---:|---:|---:|---:|")
    peer_rate, peer_ms = figures[PEER].values()
    for name, (rate, ms) in ((name, each.values()) for name, each in figures.items()):
        print(f"| {name} | {rate:,.0f} | {rate / peer_rate:.1f} | {ms:.2f} | {peer_ms / ms:.1f} |")

    script = f"import transformers as t; t.pipeline('text-classification', {str(roberta)!r})('hi')"
    ours, theirs = (
        median(run_python(command)[0] for _ in range(ROUNDS))
        for command in (["-m", "emolens", "predict", "hi"], ["-c", script])
    )
    print(f"\nCold start: emolens {ours:.2f} s, the pipeline {theirs:.2f} s ({theirs / ours:.1f}×)")
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
