"""emolens on CUDA beside the transformers pipeline in half precision, and against the CPU.

    python benchmarks/gpu.py DATA_FOLDER [--peer FacebookAI/roberta-base]

Every text is distinct, and tokenising is included. Rounds take turns among the tools, and each
figure is their median. The pipeline gets texts sorted by length, and its best batch size counts.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch
import transformers
from peers import LABELS, ROBERTA
from support import machine, seconds, tweets

import emolens

ROUNDS = 3
TEXTS, PEER_TEXTS, COMPARED_TEXTS = 40_000, 2048, 4000
PEER = "RoBERTa-base, pipeline in half precision"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", default=ROBERTA, help="its Hugging Face id or folder")
    given = parser.parse_args()
    texts = tweets(given.data, (ROUNDS + 1) * TEXTS)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        given.peer, num_labels=LABELS, dtype=torch.float16
    )
    pipeline = transformers.pipeline(
        "text-classification", network, tokenizer=given.peer, top_k=None, device=0
    )

    def in_batches(size: int, texts: list[str]) -> object:
        return pipeline(sorted(texts, key=len), batch_size=size)

    models = {
        name: emolens.load(name, label_set="fine", device="cuda") for name in ("default", "fast")
    }
    tools = [(f"emolens {name}", model.predict, TEXTS) for name, model in models.items()]
    tools += [(PEER, partial(in_batches, size), PEER_TEXTS) for size in (128, 512)]
    rates = defaultdict(list)
    for start in range(0, len(texts), TEXTS):
        for variant, (name, score, count) in enumerate(tools):
            rates[name, variant].append(count / seconds(partial(score, texts[start:][:count])))
    best: dict[str, float] = defaultdict(float)
    for (name, _), each in rates.items():
        best[name] = max(best[name], median(each[1:]))  # the first round warms up

    print(f"{torch.cuda.get_device_name()} and {machine()}\n")
    print("| Tool | Texts a second | × peer |\n|---|---:|---:|")
    for name, rate in best.items():
        print(f"| {name} | {rate:,.0f} | {rate / best[PEER]:.1f} |")
    print()
    for name, model in models.items():
        sample = texts[:COMPARED_TEXTS]
        on_gpu, on_cpu = model.results(sample), emolens.load(name, label_set="fine").results(sample)
        gaps = np.abs(on_gpu.scores - on_cpu.scores)
        alone = np.vstack([model.scores([text]) for text in sample[:100]])
        print(
            f"{name}: {np.mean(on_gpu.best == on_cpu.best):.1%} of labels as on the CPU; scores "
            f"differ by {np.nanmean(gaps):.4f} on average and {np.nanmax(gaps):.3f} at most, and "
            f"by at most {np.nanmax(np.abs(alone - on_gpu.scores[:100])):.4f} between batch sizes"
        )


if __name__ == "__main__":
    main()
