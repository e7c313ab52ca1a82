"""What the routes share: the model, its lanes and the limits."""

from copy import copy

from emolens.runtime.model import Model
from emolens.serving.lane import Lane
from emolens.serving.limits import Limits
from emolens.serving.metrics import Metrics

# About a hundred short texts: the most that another short request should ever wait behind.
_SHORT_CHARACTERS = 8_000


class Service:
    """Short requests, long ones and tables each have a lane, so none waits behind a slower kind."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self.metrics = Metrics()
        self.short = self._lane("short", model, limits.max_queue)
        # A copy has threads of its own, and opens its graph only if it is ever needed.
        self.long = self._lane("long", copy(model), limits.max_long_queue)
        self.tables = self._lane("tables", copy(model), limits.max_uploads)

    def lane_for(self, texts: list[str], *, readings: int = 1) -> Lane:
        """The lane for work that reads `texts` so many times."""
        characters = sum(map(len, texts)) + len(texts)
        return self.short if characters * readings <= _SHORT_CHARACTERS else self.long

    def _lane(self, name: str, model: Model, capacity: int) -> Lane:
        lane = Lane(model, capacity, self.metrics.batch_texts.observe)
        self.metrics.queue.labels(name).set_function(lambda: lane.held)
        return lane
