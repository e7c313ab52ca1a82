"""A model that can be pickled whole, for machines that share no disk with this one."""

import hashlib
import tempfile
import threading
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from emolens.files import StrPath
from emolens.runtime.model import BUNDLED_MODELS, Model, load

_MODELS_KEPT_OPEN = 4
_opened: dict[str, Model] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class PortableModel:
    """A bundled model travels as its name, and any other as its files."""

    identity: str
    files: dict[str, bytes] = field(repr=False)
    options: dict[str, Any]

    @classmethod
    def of(cls, model: Model | StrPath) -> Self:
        opened = model if isinstance(model, Model) else load(model)
        if opened.source in BUNDLED_MODELS:
            return cls(opened.source, {}, opened.options)
        paths = sorted(path for path in opened.folder.iterdir() if path.is_file())
        files = {path.name: path.read_bytes() for path in paths}
        digest = hashlib.sha256(b"".join(hashlib.sha256(data).digest() for data in files.values()))
        return cls(digest.hexdigest(), files, opened.options)

    def open(self, threads: int | None = None) -> Model:
        """The model, unpacked and loaded once in this process."""
        options = self.options | ({"threads": threads} if threads else {})
        key = f"{self.identity} {options}"
        with _opening:
            if key not in _opened:
                if len(_opened) == _MODELS_KEPT_OPEN:
                    del _opened[next(iter(_opened))]
                _opened[key] = self._load(options)
            return _opened[key]

    def _load(self, options: dict[str, Any]) -> Model:
        if not self.files:
            return load(self.identity, **options)
        folder = tempfile.TemporaryDirectory(prefix="emolens-")
        for name, data in self.files.items():
            Path(folder.name, name).write_bytes(data)
        model = load(folder.name, **options)
        weakref.finalize(model, folder.cleanup)  # its files must last as long as it does
        return model
