"""What an architecture provides, and what it gets for free."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from torch import nn

from emolens.runtime.manifest import LabelSet, Manifest, Record
from emolens.runtime.model import Model
from emolens.tables.labelled import Labelled
from emolens.training.calibration import calibrated
from emolens.training.config import Balance, TrainConfig, overridden
from emolens.training.examples import Examples
from emolens.training.export.folder import Exportable, write_folder
from emolens.training.finishing import LABEL_SET_NAME
from emolens.training.loop import History, Progress, fit
from emolens.training.schedule import Schedule
from emolens.training.tasks import Classification, Task


@dataclass(frozen=True)
class Job:
    """One run of training. It holds no test row, so no architecture can see one."""

    training: Labelled
    validation: Labelled
    label_set: LabelSet
    config: TrainConfig
    balance: Balance
    checkpoint: Path | None = None
    progress: Progress | None = None

    def run(self, network: nn.Module, task: Task, suggested: Schedule) -> History:
        """Run the shared loop, on the `suggested` schedule with the user's changes."""
        schedule = overridden(suggested, self.config.schedule)
        seed = self.config.seed
        return fit(
            network, task, schedule, seed=seed, checkpoint=self.checkpoint, progress=self.progress
        )

    def classification(self, model: Exportable) -> Classification:
        """The usual task: each text alone, balanced as asked."""
        training, validation = (
            Examples.of(rows.texts, rows.targets, model.featuriser, model.window)
            for rows in (self.training, self.validation)
        )
        return Classification(
            training.repeated(self.repeats()), validation, [self.label_set], self.label_weights()
        )

    def label_weights(self) -> np.ndarray | None:
        """Weights that make each label count the same, if `balance` asks for them."""
        if self.balance != "weights":
            return None
        counts, rows = self.training.targets.sum(axis=0), len(self.training)
        return (rows - counts) / counts if self.label_set.multi_label else counts.mean() / counts

    def repeats(self) -> np.ndarray:
        """How often each training row is shown: once, or as its rarest label needs to catch up."""
        if self.balance != "oversample":
            return np.ones(len(self.training), np.intp)
        targets = self.training.targets
        counts = targets.sum(axis=0)
        wanted = np.max(
            np.broadcast_to(counts.max() / counts, targets.shape), axis=1, where=targets, initial=1
        )
        return (wanted + np.random.default_rng(self.config.seed).random(len(wanted))).astype(
            np.intp
        )


class Architecture(Record):
    """A kind of model. Its fields are the `[settings]` of a configuration.

    Its network takes the featuriser's arrays by name, and `mask`, and returns {"logits": ...}.

    Attributes:
        balance: What it does about rare labels, unless configured.
        reads_context: Whether it uses the thread, author, time, id and parent columns.
        search_space: What `tune` varies, by dotted configuration key: a list of choices,
            (low, high) or (low, high, "log").
    """

    balance: ClassVar[Balance] = "none"
    reads_context: ClassVar[bool] = False
    search_space: ClassVar[dict[str, Any]] = {
        "schedule.learning_rate": (1e-5, 3e-3, "log"),
        "schedule.batch_size": [16, 32, 64],
    }

    def build(self, training: Labelled) -> Exportable:
        """The untrained network and its featuriser, fitted on `training` alone."""
        raise NotImplementedError

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        """A good schedule for this many training rows."""
        raise NotImplementedError

    def fit(self, model: Exportable, job: Job) -> History:
        return job.run(
            model.network, job.classification(model), self.schedule(model, len(job.training))
        )

    def write(self, folder: Path, model: Exportable, job: Job) -> Manifest:
        """Create the model folder, not yet calibrated."""
        return write_folder(folder, model, {LABEL_SET_NAME: job.label_set}, job.validation.texts)

    def logits(self, model: Model, rows: Labelled) -> np.ndarray:
        """The exported model's uncalibrated logits, on which it is calibrated."""
        return model.logits(rows.texts)

    def calibrate(self, label_set: LabelSet, logits: np.ndarray, targets: np.ndarray) -> LabelSet:
        return calibrated(label_set, logits, targets)
