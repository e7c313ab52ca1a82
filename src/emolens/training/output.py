"""Where a new model goes, and where its unfinished training waits."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from emolens.errors import InputError
from emolens.files import StrPath, refuse_overwriting_input, written_aside
from emolens.runtime.manifest import CARD_FILE, MANIFEST_FILE

SCORES_FILE = "teacher.scores"
_RUN_FILE = "run.sha256"
_CHECKPOINT_SUFFIXES = (".pt", ".journal", ".lock", Path(SCORES_FILE).suffix)
_MODEL_SUFFIXES = (".json", ".onnx", ".u64")


def checked_output(output: StrPath, inputs: Iterable[object], *, overwrite: bool) -> Path:
    """The path `output`, once it is sure that a model can be written there and lose nothing."""
    folder = Path(output).expanduser().resolve()
    refuse_overwriting_input(folder, inputs)
    if folder == Path.cwd():
        raise InputError(
            "Expected a folder for the model, but got the working one. Name a new one."
        )
    if _holds_model(folder) and not overwrite:
        raise InputError(
            f"{output} already holds a model. Choose another output, or pass --overwrite."
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder


def checkpoint_folder(output: Path, run: object, *, resume: bool, overwrite: bool) -> Path:
    """A folder beside `output` for the checkpoints of `run`, its data and settings as JSON."""
    folder = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
    identity = hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()
    if folder.exists() and not (folder / _RUN_FILE).exists() and _is_taken(folder):
        raise InputError(
            f"Training keeps checkpoints in {folder}, which is taken. Choose another output."
        )
    saved = [path for path in folder.glob("*") if path.suffix in _CHECKPOINT_SUFFIXES]
    if saved and resume and (folder / _RUN_FILE).read_text() != identity:
        raise InputError(
            f"{folder} comes from other data or settings. Repeat the first command with --resume, "
            "or start again with --overwrite alone."
        )
    if saved and not resume:
        if not overwrite:
            raise InputError(
                f"{folder} holds unfinished training. Pass --resume to go on, "
                "or --overwrite to start again."
            )
        for path in saved:
            path.unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
    (folder / _RUN_FILE).write_text(identity)
    return folder


@contextmanager
def new_model(output: Path, checkpoints: Path | None = None) -> Iterator[Path]:
    """Yield a path to build a model at. Only on success does it replace `output`."""
    with written_aside(output) as draft:
        yield draft
        _holds_model(output)  # training is long, and files may have been put there since
    if checkpoints:
        shutil.rmtree(checkpoints)


def _holds_model(folder: Path) -> bool:
    """Whether `folder` is a model rather than free; raises if it holds anything else."""
    if not _is_taken(folder):
        return False
    # Web apps and browser extensions have a manifest.json too.
    manifest = folder / MANIFEST_FILE
    if not (manifest.is_file() and b'"label_sets"' in manifest.read_bytes()):
        raise InputError(f"{folder} exists and is not a model folder. Choose another output.")
    for path in folder.iterdir():
        if path.suffix not in _MODEL_SUFFIXES and path.name not in (CARD_FILE, ".DS_Store"):
            raise InputError(
                f"Replacing the model in {folder} would delete {path.name}, which is no part of "
                "it. Move that out, or choose another output."
            )
    return True


def _is_taken(path: Path) -> bool:
    return path.is_file() or (path.is_dir() and any(path.iterdir()))
