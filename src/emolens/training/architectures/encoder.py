"""The default architecture: a pretrained encoder, fine-tuned under a pooling head."""

from typing import cast

from pydantic import Field

from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture, Job
from emolens.training.classifier import Classifier
from emolens.training.export.folder import Exportable
from emolens.training.loop import History
from emolens.training.schedule import Schedule, schedule_for
from emolens.training.starting import encoder_for, pretrained, window_for
from emolens.training.word_pairs import helpful_word_pairs


class FineTunedEncoder(Architecture):
    """Attributes:
    encoder: "default", "fast", a model trained from one, or a Hugging Face id or folder.
        Unless given, it is chosen by the data's language.
    word_pairs: Add a linear model of tokens and their pairs, if validation rows show a gain.
    """

    encoder: str | None = None
    dropout: float = Field(0.1, ge=0, lt=1)
    word_pairs: bool = True

    def build(self, training: Labelled) -> Exportable:
        source = self.encoder or encoder_for(training.texts)
        network, featuriser = pretrained(source, training.labels)
        network.set_dropout(self.dropout)
        window = window_for(training.texts, featuriser, network.encoder.max_tokens)
        return Exportable(network, featuriser, network.describe(source), window)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        return schedule_for(rows, cast(Classifier, model.network).encoder.learning_rate)

    def fit(self, model: Exportable, job: Job) -> History:
        network, task = cast(Classifier, model.network), job.classification(model)
        history = job.run(network, task, self.schedule(model, len(job.training)))
        if self.word_pairs:
            network.word_pairs = helpful_word_pairs(network, task)
        return history
