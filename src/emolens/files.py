"""Output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from emolens.errors import InputError

StrPath = str | os.PathLike[str]


def public_name(source: StrPath) -> str:
    """A name for a model that others may read: a hub id whole, a path without its folders."""
    return Path(source).resolve().name if Path(source).exists() else str(source)


def refuse_overwriting_input(output: StrPath, inputs: Iterable[object]) -> None:
    """Raise if writing `output` would replace one of `inputs` (those that are paths)."""
    target = Path(output)
    if not target.exists():
        return
    for source in (Path(path) for path in inputs if isinstance(path, str | os.PathLike)):
        if source.exists() and (
            source.samefile(target) or source.resolve().is_relative_to(target.resolve())
        ):
            raise InputError(
                f"Writing {target} would overwrite the input {source}. Choose another output."
            )


@contextmanager
def written_aside(path: StrPath) -> Iterator[Path]:
    """Yield a path to write a file or folder at, which replaces `path` if the block succeeds."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(
            f"Cannot write {path}: expected a regular file, but it is a device or pipe."
        )
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".emolens-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if target.exists():
            if target.is_dir() != draft.is_dir():
                found = "folder" if target.is_dir() else "file"
                raise InputError(f"Cannot write {path}: it is a {found}. Choose another output.")
            shutil.copymode(target, draft)  # a private file stays private
        if not target.is_dir():
            draft.replace(target)
            return
        # A folder cannot be renamed over another, so the old one steps aside first.
        previous = target.rename(Path(scratch, f"previous-{target.name}"))
        try:
            draft.rename(target)
        except BaseException:
            previous.rename(target)
            raise
