"""A linear-chain conditional random field over many chains at once.

A labelling y of a chain scores Σ emissions[t, y_t] + Σ transitions[y_(t-1), y_t].
"""

from collections.abc import Callable

import numpy as np

from emolens.conversations.keys import Indices

_CHAINS_A_STEP = 2048
# Keeps a product of an emission, a transition and a belief above zero in float64.
_LOG_FLOOR = -200.0


def chain_logits(
    emissions: np.ndarray,
    lengths: Indices,
    transitions: np.ndarray,
    *,
    whole_chain: bool = False,
    viterbi: bool = False,
) -> np.ndarray:
    """Logits [posts, labels] whose softmax is each post's marginal probabilities.

    Args:
        emissions: [posts, labels], chain after chain.
        lengths: Posts in each chain.
        transitions: [earlier label, later label].
        whole_chain: Whether later posts count. If not, each post is taken as its chain's last.
        viterbi: Weigh each label by its best path rather than by the sum over its paths. The
            highest logits then spell the Viterbi path.
    """
    if not len(emissions):
        return emissions.astype(float)
    order, steps = _by_place(lengths)
    own, moves = _weights(emissions[order], axis=1), _weights(transitions, axis=None)
    carry: Callable[[np.ndarray, np.ndarray], np.ndarray] = _best_move if viterbi else np.dot
    beliefs = own.copy()
    for before, here in steps:
        _absorb(beliefs[here], carry(beliefs[before], moves))
    logits = np.log(beliefs)
    if whole_chain:
        ahead = own.copy()
        for before, here in reversed(steps):
            _absorb(ahead[before], carry(ahead[here], moves.T))
        logits += np.log(ahead) - np.log(own)
    logits[order] = logits.copy()
    return logits


def places_in(lengths: Indices) -> Indices:
    """0 to length − 1 for each of `lengths`, end to end."""
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)


def _by_place(lengths: Indices) -> tuple[Indices, list[tuple[slice, slice]]]:
    """The posts sorted by place, longest chain first, and the slices of neighbours in that order.

    The chains that reach a place are then the first of those that reach the place before.
    """
    place = places_in(lengths)
    order = np.lexsort((-np.repeat(lengths, lengths), place))
    reaching = np.bincount(place)
    starts = (reaching.cumsum() - reaching).tolist()
    steps = []
    for before, here, count in zip(starts, starts[1:], reaching[1:].tolist(), strict=False):
        for first in range(0, count, _CHAINS_A_STEP):
            last = min(first + _CHAINS_A_STEP, count)
            steps.append((slice(before + first, before + last), slice(here + first, here + last)))
    return order, steps


def _weights(scores: np.ndarray, axis: int | None) -> np.ndarray:
    scores = scores.astype(float)
    return np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), _LOG_FLOOR))


def _best_move(beliefs: np.ndarray, moves: np.ndarray) -> np.ndarray:
    return np.maximum.reduce(beliefs[:, :, None] * moves, axis=1)


def _absorb(beliefs: np.ndarray, message: np.ndarray) -> None:
    beliefs *= message
    beliefs /= np.add.reduce(beliefs, axis=1, keepdims=True)
