"""Training, validation and test rows that share no text and no thread."""

from dataclasses import dataclass, field

import numpy as np

from emolens.errors import InputError
from emolens.runtime.features import Rows
from emolens.tables.labelled import Labelled
from emolens.text.cells import as_text
from emolens.text.fingerprints import fingerprints
from emolens.training import checks
from emolens.training.config import TrainConfig

# More held-out rows than this would narrow an interval by less than they would teach.
_MOST_HELD_OUT = 10_000


@dataclass(frozen=True)
class Splits:
    """`notes` says what the data check found and did."""

    training: Labelled
    validation: Labelled
    test: Labelled | None
    notes: list[str] = field(default_factory=list)


def split(
    data: Labelled,
    config: TrainConfig,
    *,
    validation: Labelled | None = None,
    test: Labelled | None = None,
    whole_threads: bool = False,
) -> Splits:
    """Check `data`, and hold out of it whichever of `validation` and `test` is not given.

    With `whole_threads`, repeated texts stay, since removing them would break conversations.
    Evaluation then reports apart the test rows whose text was trained on.
    """
    notes: list[str] = []
    data = checks.without_unusable(data, "training", notes)
    if not whole_threads:
        data = checks.without_duplicates(data, notes)
    held_out = {
        name: checks.without_unusable(given.with_labels(data.labels), name, notes)
        for name, given in {"test": test, "validation": validation}.items()
        if given is not None
    }
    shares = {"test": config.test_share, "validation": config.validation_share}
    wanted = [name for name, share in shares.items() if share and name not in held_out]
    checks.check_labels(data, 1 + len(wanted), notes)
    if wanted:
        groups = _groups(data, notes)
        limited = [min(shares[name], _MOST_HELD_OUT / len(data)) for name in wanted]
        sides = _sides(data.targets, groups, limited, config.seed)
        held_out |= {name: data.take(np.flatnonzero(sides == i)) for i, name in enumerate(wanted)}
        data = data.take(np.flatnonzero(sides == len(wanted)))
    if not all(map(len, [data, *held_out.values()])):
        raise InputError(
            "The rows fall into too few threads or authors to keep training, validation and test "
            "rows apart. Add more, or give --validation and --test files."
        )
    if not whole_threads:
        for name, rows in held_out.items():
            data = checks.without_overlap(data, "training", rows, name, notes)
        if "test" in held_out:
            held_out["validation"] = checks.without_overlap(
                held_out["validation"], "validation", held_out["test"], "test", notes
            )
    checks.check_labels(data, 1, [])
    return Splits(data, held_out["validation"], held_out.get("test"), notes)


def _groups(data: Labelled, notes: list[str]) -> Rows:
    """A number for each row, the same for rows that must stay together."""
    keys = fingerprints(data.texts)
    if role := next((role for role in ("thread", "author") if role in data.context), None):
        notes.append(f"Kept the rows of each {role} on one side of the split.")
        names = [as_text(cell).strip() for cell in data.context[role]]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(sorted(names)))}
        named = np.array([numbers[name] for name in names], np.uint64)
        keys = np.where(list(map(bool, names)), named, keys)
    return np.unique(keys, return_inverse=True)[1]


def _sides(targets: np.ndarray, groups: Rows, shares: list[float], seed: int) -> Rows:
    """Each row's side: the index of a share, or `len(shares)` for the rest.

    Groups are stratified by the rarest label that they hold.
    """
    by_rarity = np.argsort(targets.sum(axis=0), kind="stable")
    rarest = np.where(targets.any(axis=1), targets[:, by_rarity].argmax(axis=1), len(by_rarity))
    sizes = np.bincount(groups)
    strata = np.full(len(sizes), len(by_rarity))
    np.minimum.at(strata, groups, rarest)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    sides = np.full(len(sizes), len(shares))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        total = sizes[members].sum()
        for side, share in enumerate(shares):
            middles = sizes[members].cumsum() - sizes[members] / 2
            # At least one group for this side, if one is left for training and each later side.
            spare = max(0, len(members) - (len(shares) - side))
            count = min(max(1, int(np.searchsorted(middles, share * total))), spare)
            sides[members[:count]], members = side, members[count:]
    return sides[groups]
