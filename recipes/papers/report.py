"""A recipe's results as Markdown tables, and as one HTML page with the plots."""

from pathlib import Path

import numpy as np
from markupsafe import Markup

from emolens.evaluation import display, measure
from emolens.explanation.results import Heatmap
from emolens.reports import evaluation
from emolens.reports.charts import bar_chart, heatmap
from emolens.reports.page import render
from recipes.papers.recipe import Recipe, Size
from recipes.papers.tables import Results, Seeds


def write_report(path: Path, recipe: Recipe, size: Size, every: list[Results]) -> str:
    """Write the HTML page at `path`, and return its main tables as Markdown."""
    sections = [
        {
            "name": results.name,
            "facts": results.facts(),
            "notes": next(iter(results.systems.values())).records[0].notes,
            "tables": {
                "Accuracy, in percent": results.accuracy_grid(),
                "Other metrics, times 100": results.metrics_grid(),
                "Cost": results.cost_grid(),
            },
            "charts": _comparisons(results),
            "systems": [
                {"name": name, "description": recipe.systems[name].description, **_details(seeds)}
                for name, seeds in results.systems.items()
            ],
        }
        for results in every
    ]
    subtitle = f"Size {size}: {recipe.sizes[size]}"
    if recipe.most_epochs:
        subtitle += f" Cut to at most {recipe.most_epochs} epochs."
    page = render(
        "experiment.html", title=recipe.title, subtitle=subtitle, claim=recipe.claim, data=sections
    )
    path.write_text(page, "utf-8")
    parts = [f"# {recipe.title}", subtitle]
    for section in sections:
        parts += [f"## {section['name']}", " ".join(section["facts"])]
        parts += [grid.markdown() for grid in section["tables"].values()]
    return "\n\n".join(parts)


def _comparisons(results: Results) -> list[Markup]:
    systems = results.systems.items()
    charts = [
        bar_chart(display.METRIC_NAMES[key], {name: seeds.figures[key] for name, seeds in systems})
        for key in ("accuracy", "macro_f1")
    ]
    errors = {name: 1 - seeds.figures["accuracy"] for name, seeds in systems}
    seconds = {
        name: seeds.seconds("preparing") + seeds.seconds("training") for name, seeds in systems
    }
    return [
        *charts,
        bar_chart("Error rate", errors),
        bar_chart("Seconds to train", seconds, number_format=".0f"),
    ]


def _details(seeds: Seeds) -> dict[str, object]:
    """The first seed's settings, figures by label, and plots."""
    record, outcomes = seeds.records[0], seeds.outcomes[0]
    unused = {"validation_share", "test_share"}
    return {
        "settings": record.config.model_dump_json(exclude=unused, exclude_none=True),
        "by_label": display.label_grid(measure(outcomes)),
        "charts": [
            evaluation.confusion_chart(outcomes),
            evaluation.roc_chart(outcomes),
            evaluation.pr_chart(outcomes),
            *evaluation.training_charts(record.history),
            *(chart for window in record.attention for chart in _attention_charts(window)),
        ],
    }


def _attention_charts(window: Heatmap) -> list[Markup]:
    words = [token.text or "(marker)" for token in window.tokens]
    percents = np.rint(100 * np.array(window.weights)).astype(int)
    saliency = {f"{i + 1}. {words[i]}": token.saliency for i, token in enumerate(window.tokens)}
    return [
        heatmap("Attention, in percent", percents, words, words, corner="From ↓ To →"),
        bar_chart("Saliency", saliency, caption="The mean attention that each word receives."),
    ]
