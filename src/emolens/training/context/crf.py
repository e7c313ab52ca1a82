"""The likelihood of a linear-chain CRF. `conversations.crf` decodes it."""

import torch
from torch import Tensor


def negative_log_likelihood(
    emissions: Tensor, labels: Tensor, mask: Tensor, transitions: Tensor
) -> Tensor:
    """log Z − score(labels) of each chain, by the forward algorithm in float32.

    Args:
        emissions: [chains, posts, labels].
        labels: [chains, posts].
        mask: [chains, posts]; True on real posts, which come first.
        transitions: [earlier label, later label].
    """
    emissions, transitions = emissions.float(), transitions.float()
    own = emissions.gather(2, labels[..., None])[..., 0] * mask
    moves = transitions[labels[:, :-1], labels[:, 1:]] * mask[:, 1:]
    paths, *later = emissions.unbind(1)
    for here, real in zip(later, mask[:, 1:, None].unbind(1), strict=True):
        paths = torch.where(real, (paths[:, :, None] + transitions).logsumexp(1) + here, paths)
    return paths.logsumexp(1) - own.sum(1) - moves.sum(1)
