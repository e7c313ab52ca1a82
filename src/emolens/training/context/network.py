"""An encoder, a graph network and a CRF, as trained on threads and as exported for lone posts."""

import torch
from torch import Tensor, nn

from emolens.training.classifier import Classifier
from emolens.training.context.messages import MessagePassing

# Adam moves a weight by about its rate a step, too little for a short run to learn transitions.
_TRANSITION_SCALE = 5.0


class ThreadNetwork(nn.Module):
    """Gives each post of a batch its logits alone, and its emissions among its neighbours.

    Args:
        text: Reads one post. With a `graph`, its own head counts only if `keep_head`.
        project: From the text's vector to the graph's.
        first_token: Take the first token's state as the text's vector, instead of pooling.
        from_scores: Project the head's logits, instead of the text's vector.
    """

    def __init__(
        self,
        text: Classifier,
        project: nn.Module,
        graph: MessagePassing | None,
        *,
        crf: bool,
        keep_head: bool,
        first_token: bool,
        from_scores: bool,
    ) -> None:
        super().__init__()
        # First and by this name, so that the loop gives it the encoder's learning rate.
        self.encoder = text.encoder
        self.head = nn.ModuleList([text.hidden, text.dropout, text.output])  # type: ignore[list-item]
        self._pool = None if first_token else text.vector
        self.project, self.graph = project, graph
        self.keep_head = keep_head or graph is None
        labels = text.output.out_features
        self.from_scores = from_scores
        self.crf = nn.Parameter(torch.zeros(labels, labels)) if crf else None

    @property
    def transitions(self) -> Tensor | None:
        return None if self.crf is None else self.crf * _TRANSITION_SCALE

    def read(self, ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Each text's logits when it has no neighbour, and its vector for the graph."""
        _, dropout, output = self.head
        pooled = dropout(self._pool(ids, mask) if self._pool else self.encoder(ids, mask)[:, 0])
        if self.graph is None:
            return output(pooled), pooled[:, :1]
        vector = self.project(output(pooled) if self.from_scores else pooled)
        logits = self.graph.logits(vector)
        return logits + output(pooled) if self.keep_head else logits, vector

    def forward(
        self, groups: list[dict[str, Tensor]], shares: Tensor, neighbours: Tensor
    ) -> dict[str, Tensor]:
        """Read `groups` of padded windows; `shares` [posts, windows] averages them into posts."""
        parts = zip(*(self.read(**inputs) for inputs in groups), strict=True)
        alone, vectors = (shares @ torch.cat(part) for part in parts)
        shift = self.graph(vectors, neighbours)["shift"] if self.graph else 0
        return {"alone": alone, "emissions": alone + shift}


class LonePosts(nn.Module):
    """The main graph of a conversation model, which is a whole classifier for lone texts."""

    def __init__(self, threads: ThreadNetwork) -> None:
        super().__init__()
        self.threads = threads

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        logits, vector = self.threads.read(ids, mask)
        return {"logits": logits, "vector": vector}
