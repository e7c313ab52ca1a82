"""Small pieces that architectures share.

A `mask` [batch, length] is True on real tokens. It is None when nothing is padded, which is
always so in an exported graph.
"""

import torch
from torch import Tensor


def zero_padding(states: Tensor, mask: Tensor | None) -> Tensor:
    return states if mask is None else states * mask[..., None]


def mean_pool(states: Tensor, mask: Tensor | None) -> Tensor:
    """[batch, length, width] -> [batch, width]."""
    if mask is None:
        return states.mean(1)
    return zero_padding(states, mask).sum(1) / mask.sum(1, keepdim=True)


def max_pool(states: Tensor, mask: Tensor | None) -> Tensor:
    """[batch, length, width] -> [batch, width]."""
    if mask is not None:
        states = states.masked_fill(~mask[..., None], -torch.inf)
    return states.amax(1)


def masked_softmax(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Softmax over the tokens on the last axis of `scores` [batch, ..., length]."""
    if mask is not None:
        shape = (len(mask), *[1] * (scores.dim() - 2), -1)
        scores = scores.masked_fill(~mask.view(shape), -torch.inf)
    return scores.softmax(-1)


def attention_weights(query: Tensor, key: Tensor, mask: Tensor | None) -> Tensor:
    """softmax(QKᵀ/√d), for `query` and `key` of shape [batch, ..., length, d]."""
    return masked_softmax(query @ key.transpose(-1, -2) * int(query.shape[-1]) ** -0.5, mask)
