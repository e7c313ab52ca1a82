"""The model card: README.md in a model folder."""

import html
import json
from collections.abc import Mapping

from emolens.runtime.manifest import CARD_FILE
from emolens.runtime.model import Model

_LIMITS = """\
Scores describe wording. They cannot establish what a person feels, and this model is unfit for
judging anyone's inner state, or for assessing or monitoring employees, pupils or patients.
Its figures hold for texts like those it was measured on: check it on a sample of your own with
`emolens evaluate`. It inherits the biases of its data and of any encoder it started from.\
"""


def write_card(model: Model, name: str, origin: str, sections: Mapping[str, str]) -> None:
    """Describe `model`: where it came from, its labels, then `sections` of Markdown by title."""
    manifest = model.manifest
    facts = [
        f"- Labels `{key}` ({'several' if labels.multi_label else 'one'} a text): "
        + html.escape(", ".join(labels.labels), quote=False)
        for key, labels in manifest.label_sets.items()
    ]
    facts += [
        f"- Languages: {', '.join(manifest.languages) or 'not checked'}",
        f"- Weights: {manifest.precision}; texts over {manifest.window} tokens are read in windows",
    ]
    parts = [f"# {name}", origin, "\n".join(facts)]
    parts += [f"## {title}\n\n{body.strip()}" for title, body in sections.items()]
    parts.append(f"## Limits\n\n{_LIMITS}")
    if settings := manifest.provenance.settings:
        parts.append(f"## Settings\n\n```json\n{json.dumps(settings, indent=2)}\n```")
    (model.folder / CARD_FILE).write_text("\n\n".join(parts) + "\n", "utf-8")
