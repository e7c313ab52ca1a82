"""Draws accuracy against speed for the README.

    python benchmarks/plot.py SPEED.json docs/images/speed.svg

SPEED.json comes from `speed.py --json`. It needs matplotlib.
"""

import json
import re
import sys
from pathlib import Path

from matplotlib import pyplot

import emolens

# Measured apart, on the same split and by the same method: see docs/models.md.
PEER_F1 = {"RoBERTa-base, pipeline": 54.0, "RoBERTa-base, int8 ONNX": 54.0, "fastText": 41.1}


def card_f1(name: str) -> float:
    card = (emolens.load(name).folder / "README.md").read_text("utf-8")
    return 100 * float(re.search(r"macro-F1 of 28 labels \| ([\d.]+)", card)[1])


speeds = json.loads(Path(sys.argv[1]).read_text())
ours = {f"emolens {name}": card_f1(name) for name in ("default", "fast")}
pyplot.rcParams |= {"svg.fonttype": "none", "font.family": "sans-serif"}
figure, axes = pyplot.subplots(figsize=(7, 3.4), layout="constrained")
for name, f1 in (PEER_F1 | ours).items():
    rate, colour = speeds[name]["texts_a_second"], "#1f5fbf" if name in ours else "#666666"
    axes.plot(rate, f1, "o" if name in ours else "s", color=colour)
    label = name.replace(", ", ",\n")
    axes.annotate(
        label, (rate, f1), (0, -9), textcoords="offset points", ha="center", va="top", color=colour
    )
axes.set(xscale="log", xlim=(5, 150_000), ylim=(37, 56))
axes.set(xlabel="Texts a second on 2 cores", ylabel="GoEmotions test macro-F1")
axes.spines[["top", "right"]].set_visible(False)
axes.grid(alpha=0.2)
figure.savefig(sys.argv[2], metadata={"Date": None})
