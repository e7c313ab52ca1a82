"""Training, validation and test rows that share no text and no thread."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from emolens.conversations.threads import build_conversations
from emolens.errors import InputError
from emolens.runtime.features import Rows
from emolens.runtime.model import BUNDLED_MODELS, Model
from emolens.tables.labelled import Labelled
from emolens.training import checks
from emolens.training.config import TrainConfig

# More held-out rows than this would narrow an interval by less than they would teach.
_MOST_HELD_OUT = 10_000
# Whole groups may make a held-out side this many times larger or smaller than was asked.
_SHARE_LEEWAY = 3


@dataclass(frozen=True)
class Splits:
    """`notes` says what the data check found and did."""

    training: Labelled
    validation: Labelled
    test: Labelled | None
    notes: list[str] = field(default_factory=list)

    def tell(self, listener: Callable[[str], None] | None) -> None:
        """Pass each note to `listener`, if there is one."""
        if listener:
            for note in self.notes:
                listener(note)


def split(
    data: Labelled,
    config: TrainConfig,
    *,
    validation: Labelled | None = None,
    test: Labelled | None = None,
    whole_threads: bool = False,
    noticed: Collection[str] = (),
) -> Splits:
    """Check `data`, and hold out of it whichever of `validation` and `test` is not given.

    With `whole_threads`, repeated texts stay, since removing them would break conversations.
    Evaluation then reports apart the test rows whose text was trained on.
    `noticed` lists the roles whose columns were found by their names rather than given.
    """
    notes: list[str] = []
    # Only its context is needed. With many labels, a further copy of the targets takes gigabytes.
    whole = replace(data, targets=np.empty((len(data), 0), bool))
    data = checks.without_unusable(data, "training", notes)
    if not whole_threads:
        data = checks.without_duplicates(data, notes)
    else:
        notes += checks.context_notes(data)
    held_out = {
        name: checks.without_unusable(given.with_labels(data.labels), name, notes)
        for name, given in {"test": test, "validation": validation}.items()
        if given is not None
    }
    for name, given in held_out.items():
        checks.check_apart(data, given, name, notes)
    shares = {"test": config.test_share, "validation": config.validation_share}
    wanted = [name for name, share in shares.items() if share and name not in held_out]
    checks.check_labels(data, 1 + len(wanted), notes)
    if wanted:
        limited = [min(shares[name], _MOST_HELD_OUT / len(data)) for name in wanted]
        sides = _grouped_sides(data, whole, limited, config.seed, noticed, notes)
        held_out |= {name: data.take(sides == i) for i, name in enumerate(wanted)}
        data = data.take(sides == len(wanted))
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


def unseen_by(parent: Model | None, splits: Splits, *, training_too: bool = False) -> Splits:
    """Leave out the held-out rows that a user's `parent` model was trained on.

    The bundled models have seen whole public data sets, so for them `finish` reports instead.
    """
    if parent is None or parent.source in BUNDLED_MODELS:
        return splits
    sides, left_out = {}, 0
    for side in ["validation", "test", *["training"] * training_too]:
        if (rows := getattr(splits, side)) is not None:
            sides[side] = rows.take(~parent.has_seen(rows.texts))
            left_out += len(rows) - len(sides[side])
    if not all(map(len, sides.values())):
        raise InputError(
            f"Expected new rows, but {parent.folder.name} was trained on these, so neither a "
            "calibration nor a test on them could be believed. Give rows that it has not seen."
        )
    note = f"Left out {left_out:,} rows that {parent.folder.name} was trained on."
    return replace(splits, notes=splits.notes + [note] * bool(left_out), **sides)


def _grouped_sides(
    data: Labelled,
    whole: Labelled,
    shares: list[float],
    seed: int,
    noticed: Collection[str],
    notes: list[str],
) -> Rows:
    """Each row's side, by thread, else by author, else by text.

    Threads are traced in the `whole` data, since a row that was left out may join two others.
    A column that was only `noticed` is passed over if its groups are too few to split on.
    """
    texts = np.unique(data.fingerprints, return_inverse=True)[1]
    kept = np.isin(whole.row_numbers, data.row_numbers)
    for kind, role, all_groups in _groupings(whole):
        groups = np.unique(all_groups[kept], return_inverse=True)[1]
        together = np.bincount(groups)[groups] > 1
        if not together.any():
            continue
        keys = np.where(together, len(data) + groups, texts)
        sides = _sides(data.targets, np.unique(keys, return_inverse=True)[1], shares, seed)
        if role not in noticed:
            notes.append(f"Kept the rows of each {kind} on one side of the split.")
            return sides
        column = data.context_columns[role]
        if _is_fair(sides, data.targets, shares):
            notes.append(
                f"Kept the rows of each {kind} on one side of the split, going by the column "
                f'{column!r}. To ignore it, give --{role}-column "".'
            )
            return sides
        notes.append(
            f"The column {column!r} has too few {kind}s ({groups.max() + 1:,}), or too uneven, to "
            f"keep each on one side of the split, so the figures may not hold for new {kind}s."
        )
    return _sides(data.targets, texts, shares, seed)


def _groupings(data: Labelled) -> Iterator[tuple[str, str, Rows]]:
    """Each way to group the rows, best first: what a group is, its role, and each row's group."""
    context = data.context
    if role := next((role for role in ("thread", "parent") if role in context), None):
        replies = {
            key: cells for key, cells in context.items() if key in ("thread", "id", "parent")
        }
        yield "thread", role, build_conversations(data.texts, replies).thread
    if "author" in context:
        authors = {"author": context["author"]}
        yield "author", "author", build_conversations(data.texts, authors).thread


def _is_fair(sides: Rows, targets: np.ndarray, shares: list[float]) -> bool:
    """Whether each side is near its share, and training keeps every label."""
    ratios = np.bincount(sides, minlength=len(shares))[: len(shares)] / len(sides) / shares
    near = (ratios > 1 / _SHARE_LEEWAY) & (ratios < _SHARE_LEEWAY)
    return bool(near.all() and targets.any(axis=0, where=sides[:, None] == len(shares)).all())


def _sides(targets: np.ndarray, groups: Rows, shares: list[float], seed: int) -> Rows:
    """Each row's side: the index of a share, or `len(shares)` for the rest.

    Groups are stratified by the rarest label that they hold.
    """
    ranks = np.argsort(targets.sum(axis=0), kind="stable").argsort()
    rarest = np.broadcast_to(ranks, targets.shape).min(axis=1, where=targets, initial=len(ranks))
    sizes = np.bincount(groups)
    strata = np.full(len(sizes), len(ranks))
    np.minimum.at(strata, groups, rarest)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    sides = np.full(len(sizes), len(shares))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    for members in np.split(by_stratum, np.flatnonzero(np.diff(strata[by_stratum])) + 1):
        total = sizes[members].sum()
        for side, share in enumerate(shares):
            middles = sizes[members].cumsum() - sizes[members] / 2
            # At least one group for this side, if one is left for training and each later side.
            spare = max(0, len(members) - (len(shares) - side))
            count = min(max(1, int(np.searchsorted(middles, share * total))), spare)
            sides[members[:count]], members = side, members[count:]
    return sides[groups]
