"""How long and how fast a network trains."""

from pydantic import Field

from emolens.runtime.manifest import Record

_LARGE_ENCODER_RATE = 1e-4


class Schedule(Record):
    """Settings of the training loop.

    Attributes:
        learning_rate: For the pretrained `encoder`, and for the rest unless it has its own.
        head_learning_rate: For every layer outside the network's `encoder`.
        warmup: The share of training over which the rate rises from zero.
        decay: Whether the rate then falls linearly to zero.
        patience: Stop after this many epochs without a better validation score.
        max_minutes: Compress the schedule to end after this long.
    """

    epochs: int = Field(gt=0)
    batch_size: int = Field(gt=0)
    learning_rate: float = Field(gt=0)
    head_learning_rate: float | None = Field(default=None, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    warmup: float = Field(default=0.06, ge=0, lt=1)
    decay: bool = True
    patience: int = Field(default=3, gt=0)
    max_minutes: float | None = Field(default=None, gt=0)

    def rate_factor(self, done: float) -> float:
        """The share of the full learning rate when the share `done` of training is over."""
        if done < self.warmup:
            return done / self.warmup
        return max(0.0, (1 - done) / (1 - self.warmup)) if self.decay else 1.0


def schedule_for(rows: int, learning_rate: float) -> Schedule:
    """For fine-tuning: few rows get many passes in small batches, and many rows the reverse."""
    # Large encoders, which take small steps, also need fewer passes, and each costs far more.
    appetite = 250_000 if learning_rate > _LARGE_ENCODER_RATE else 40_000
    return Schedule(
        epochs=min(12, max(3 if rows < 100_000 else 2, round((appetite / rows) ** 0.5))),
        batch_size=16 if rows < 4000 else 32 if rows < 100_000 else 128,
        learning_rate=learning_rate,
        head_learning_rate=max(learning_rate, 1e-3),
        patience=4,
    )
