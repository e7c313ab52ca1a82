"""Calibrates a student on GoEmotions dev, measures it, and writes its card."""

import shutil
from pathlib import Path

import numpy as np

import emolens
from emolens.evaluation.display import Grid, number
from emolens.files import written_aside
from emolens.runtime.manifest import Manifest
from emolens.training.calibration import calibrated
from emolens.training.cards import write_card
from emolens.training.finishing import record_seen
from recipes.bundled import measures, sources
from recipes.bundled.settings import Recipe
from recipes.bundled.written import written

# Kinds of text that models of this size are known to get wrong, to show as they come out.
_HARD_TEXTS = [
    "Five stars for the box. The lamp inside never worked.",
    "I'm not saying I'm angry, I just won't be back.",
    "My sister is terrified of flying, but I like it.",
    "If they cancel again I will be furious.",
    "The sign said danger, so we used the other door.",
    "Well, that went about as well as I expected.",
]


def calibrate_student(recipe: Recipe, student: Path, output: Path, data: Path) -> None:
    texts, targets = sources.goemotions(data, "dev")
    pool, origins = sources.pool(data, "scored")
    labelled = np.flatnonzero(np.isin(origins, [sources.LABELLED_SOURCE, "xed"]))
    with written_aside(output) as draft:
        shutil.copytree(student, draft)
        windows = {"window": recipe.window, "packing": recipe.packing}
        manifest = Manifest.read(draft).model_copy(update=windows)
        manifest.write(draft)
        logits = emolens.load(draft).logits(texts, sources.OUTPUTS)
        # Calibrating each basic label would build in how common it is on Reddit, which costs
        # a point on MELD.
        label_sets = {
            name: calibrated(
                each, logits[:, each.columns], targets[:, each.columns], per_label=name == "fine"
            )
            for name, each in sources.LABEL_SETS.items()
        }
        manifest.model_copy(update={"label_sets": label_sets}).write(draft)
        record_seen(draft, [pool[row] for row in labelled] + written("train")[0])


def report(folder: Path, data: Path, split: str, cases: Path | None) -> dict[str, str]:
    """The card's sections of figures on `split`: "dev" to choose by, "test" to report."""
    basic, fine = (emolens.load(folder, label_set=name) for name in ("basic", "fine"))
    label_header = ["Label", "Rows", "Threshold", "Precision", "Recall", "F1"]
    hard = [
        [text, given.label, given.confidence]
        for text, given in zip(_HARD_TEXTS, basic.predict(_HARD_TEXTS), strict=True)
    ]
    sections = {
        f"Results on {split} splits": _table(
            ["Measure", "Value"], measures.headline(folder, data, split).items()
        ),
        "`basic` on GoEmotions": _table(label_header, measures.per_label(basic, data, split)),
        "`fine` on GoEmotions": _table(label_header, measures.per_label(fine, data, split)),
        "Held-out model-written examples": _passes(basic, measures.held_out_cases()),
    }
    if cases:
        sections["Model-written behaviour checks"] = _passes(basic, sources.tab_rows(cases)[1:])
    return sections | {
        "Long texts": _table(
            ["Words", "Plain text stays neutral", "One furious sentence shows"],
            measures.long_texts(basic),
        ),
        "Language check": _table(
            ["Texts", "Flagged"], measures.flagged_as_foreign(basic, data, split).items()
        ),
        "Hard cases, as the model reads them": _table(["Text", "Label", "Confidence"], hard),
    }


def describe(folder: Path, data: Path, cases: Path | None) -> None:
    """Write the card, with figures on the test splits."""
    origin, credits = Path(__file__).with_name("card.md").read_text("utf-8").split("## Data")
    sections = {"Data": credits} | report(folder, data, "test", cases)
    write_card(emolens.load(folder), f"emolens {folder.name}", origin.strip(), sections)


def _passes(model: emolens.Model, cases: list[list[str]]) -> str:
    passes = measures.passes_by_kind(model, cases)
    passes["all"] = [passed for kind in passes.values() for passed in kind]
    return _table(
        ["Kind", "Texts", "Right"],
        [[kind, len(each), np.mean(each)] for kind, each in passes.items()],
    )


def _table(header: list[str], rows) -> str:
    cells = [
        [number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    return Grid(header, cells).markdown()
