"""Cuts the attention heads and feed-forward units that matter least to the loss."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor

from emolens.training.encoders.transformer import TransformerEncoder, TransformerLayer


def prune(
    encoder: TransformerEncoder, losses: Iterable[Tensor], *, heads: int, feed_forward: int
) -> TransformerEncoder:
    """A copy with `heads` heads and `feed_forward` units in each layer.

    A unit's importance is the first-order change in `losses`, one for each batch, when its
    output is removed (Michel et al. 2019).
    """
    layers = cast(list[TransformerLayer], list(encoder.layers))
    width = encoder.shape.head_width
    outgoing = [(layer.merge.weight, width) for layer in layers]
    outgoing += [(layer.contract.weight, 1) for layer in layers]
    weights = [weight for weight, _ in outgoing]
    importance = [weight.new_zeros(weight.shape[1] // unit) for weight, unit in outgoing]
    for loss in losses:
        gradients = torch.autograd.grad(loss, weights)
        for total, (weight, unit), gradient in zip(importance, outgoing, gradients, strict=True):
            total += (weight.detach() * gradient).sum(0).view(-1, unit).sum(1).abs()

    state = encoder.state_dict()

    def keep(incoming: str, rows: Tensor, outgoing: str, columns: Tensor) -> None:
        for name in (f"{incoming}.weight", f"{incoming}.bias"):
            state[name] = state[name][rows]
        state[f"{outgoing}.weight"] = state[f"{outgoing}.weight"][:, columns]

    for index in range(len(layers)):
        name = f"layers.{index}"
        best_heads = importance[index].topk(heads).indices
        units = importance[len(layers) + index].topk(feed_forward).indices
        rows = torch.arange(3 * encoder.shape.heads * width).to(units).view(3, -1, width)
        rows = rows[:, best_heads]
        keep(f"{name}.query_key_value", rows.flatten(), f"{name}.merge", rows[0].flatten())
        keep(f"{name}.expand", units, f"{name}.contract", units)
    pruned = encoder.shape.model_copy(update={"heads": heads, "feed_forward": feed_forward}).build()
    pruned.load_state_dict(state)
    return pruned
