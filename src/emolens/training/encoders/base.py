"""What every encoder offers."""

from torch import Tensor, nn


class Encoder(nn.Module):
    """Token ids in, one vector a token out.

    Attributes:
        width: The size of a token's vector.
        max_tokens: The longest input it can read.
        learning_rate: A good rate for fine-tuning it.
    """

    width: int
    max_tokens: int
    learning_rate: float

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, gate: Tensor | None = None
    ) -> Tensor:
        """Encode `ids` [batch, length] as [batch, length, width].

        `mask` is True on real tokens, and None when nothing is padded, as in exported graphs.
        `gate` [batch, length] scales each token's input embedding.
        """
        raise NotImplementedError


def gated(embeddings: Tensor, gate: Tensor | None) -> Tensor:
    return embeddings if gate is None else embeddings * gate[..., None]
