"""The improved whale optimiser of paper 002 (DRMWE-OASER), and the plain one, on the unit cube.

The paper names its additions without formulas; docs/papers.md lists the ones chosen here.
"""

from collections.abc import Generator

import numpy as np

# Yields a position, and is sent its cost.
Search = Generator[np.ndarray, float, None]


def whale_search(
    dimensions: int, evaluations: int, *, whales: int, seed: int, improved: bool = True
) -> Search:
    """Positions to try, converging over about `evaluations` of them and never ending."""
    random = np.random.default_rng(seed)
    first, each = (2 * whales, 3 * whales) if improved else (whales, whales)
    generations = max(1, -(-(evaluations - first) // each))
    best, best_cost = np.zeros(dimensions), np.inf

    def tried(positions: np.ndarray) -> Generator[np.ndarray, float, np.ndarray]:
        nonlocal best, best_cost
        costs = np.zeros(len(positions))
        for index, position in enumerate(positions):
            costs[index] = yield position
            if costs[index] < best_cost:
                best, best_cost = position.copy(), costs[index]
        return costs

    pod = random.random((whales, dimensions))
    costs = yield from tried(pod)
    generation = 0
    while True:
        if improved:  # opposition learning: keep the better half of the pod and its mirror image
            both, costs = np.vstack([pod, 1 - pod]), np.r_[costs, (yield from tried(1 - pod))]
            pod = both[np.argsort(costs, kind="stable")[:whales]]
        pod = _moved(pod, best, min(generation / generations, 1), random, improved)
        costs = yield from tried(pod)
        if improved:  # differential mutation, kept where it helps
            pull, push = random.random((2, whales, 1))
            others = pod[random.integers(whales, size=whales)]
            mutants = (pod + pull * (best - pod) + push * (others - pod)).clip(0, 1)
            mutant_costs = yield from tried(mutants)
            pod = np.where((mutant_costs < costs)[:, None], mutants, pod)
            costs = np.minimum(costs, mutant_costs)
        generation += 1


def _moved(
    pod: np.ndarray, best: np.ndarray, time: float, random: np.random.Generator, improved: bool
) -> np.ndarray:
    """Each whale encircles the best, heads for a random whale, or spirals in on the best."""
    reach = 2 * (1 - time**2) if improved else 2 * (1 - time)  # nonlinear convergence
    weight = 0.9 - 0.5 * time if improved else 1.0  # adaptive weight
    r1, r2, choice = random.random((3, len(pod), 1))
    a, k = 2 * reach * r1 - reach, 2 * r2
    leader = np.where(np.abs(a) < 1, best, pod[random.integers(len(pod), size=len(pod))])
    hunting = leader - weight * a * np.abs(k * leader - pod)
    turn = random.uniform(-1, 1, (len(pod), 1))
    spiralling = best + weight * np.abs(best - pod) * np.exp(turn) * np.cos(2 * np.pi * turn)
    return np.where(choice < 0.5, hunting, spiralling).clip(0, 1)
