"""`import`: a Hugging Face sequence classifier as a model folder, with the same scores."""

from typing import Any

from torch import Tensor, nn

from emolens.errors import InputError
from emolens.files import StrPath, public_name
from emolens.runtime.manifest import Component, LabelSet
from emolens.runtime.model import Model, load
from emolens.training.cards import write_card
from emolens.training.encoders.hub import load_pretrained
from emolens.training.export.folder import Exportable, write_folder
from emolens.training.output import checked_output, new_model

_PARITY_TEXTS = [
    "Fine.",
    "I can't believe they lost my bag again!",
    "What a lovely surprise 🎉 Thank you all, truly: I had no idea that anyone knew the date.",
]


class _SequenceClassifier(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        # Decoders such as GPT-2 find a text's last token by looking for the padding id.
        if model.config.pad_token_id is None:
            model.config.pad_token_id = model.config.eos_token_id or 0

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        if mask is not None:
            ids = ids.masked_fill(~mask, self.model.config.pad_token_id)
        return {"logits": self.model(input_ids=ids.long(), attention_mask=mask).logits}


def import_model(source: StrPath, output: StrPath, *, overwrite: bool = False) -> Model:
    """Convert the classifier at `source`, a hub id or a folder, into the model folder `output`."""
    folder = checked_output(output, [source], overwrite=overwrite)
    model, featuriser, max_tokens, missing = load_pretrained(
        "AutoModelForSequenceClassification", str(source)
    )
    config = model.config
    if missing or config.problem_type == "regression":
        raise InputError(
            f"Expected a trained sequence classifier, but {source} "
            f"{'has no classification head' if missing else 'is a regression model'}. "
            f"To train a classifier on it, use: emolens train DATA --encoder {source}"
        )
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    if len(set(labels)) < len(labels):
        raise InputError(
            f"Expected distinct labels in {source}, but got {labels}. Fix its id2label."
        )
    # The same rule as in transformers' pipeline.
    multi_label = config.problem_type == "multi_label_classification" or len(labels) == 1
    name = public_name(source)
    described = Component(name="imported", settings={"source": name})
    exportable = Exportable(
        _SequenceClassifier(model), featuriser, described, max_tokens, "float32"
    )
    label_sets = {"imported": LabelSet.uncalibrated(labels, multi_label=multi_label)}
    origin = (
        f"Imported from the Hugging Face model `{name}`, whose own card and licence apply. Its "
        "scores are that model's, not calibrated; `emolens calibrate` fits them to labelled rows."
    )
    with new_model(folder) as draft:
        write_folder(draft, exportable, label_sets, _PARITY_TEXTS)
        write_card(load(draft), folder.name, origin, {})
    return load(folder.resolve())
