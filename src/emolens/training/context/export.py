"""Writes the context graph of a conversation model, and checks it."""

from pathlib import Path

import numpy as np
import torch

from emolens.errors import ModelError
from emolens.runtime.graph import Graph
from emolens.training.context.messages import MessagePassing
from emolens.training.export.graph import trace


def export_messages(network: MessagePassing, slots: int, path: Path) -> None:
    """Write `network` in float32: it is small, and rounding would gain nothing.

    Raises:
        ModelError: If the graph disagrees with PyTorch on other sizes than the traced one.
    """
    network.cpu().eval()
    random = np.random.default_rng(0)

    def sample(posts: int) -> dict[str, np.ndarray]:
        neighbours = random.integers(-posts, posts, (posts, slots)).clip(-1)
        vectors = random.standard_normal((posts, network.output.in_features), np.float32)
        return {"vectors": vectors, "neighbours": neighbours}

    path.write_bytes(trace(network, sample(7), {"vectors": ["posts"], "neighbours": ["posts"]}))
    graph = Graph(path)
    for inputs in map(sample, (1, 2, 50)):
        with torch.no_grad():
            expected = network(*map(torch.from_numpy, inputs.values()))["shift"].numpy()
        if not np.allclose(graph.run(inputs, ["shift"])[0], expected, rtol=1e-3, atol=1e-3):
            raise ModelError("The context graph disagrees with PyTorch, so no model was written.")
