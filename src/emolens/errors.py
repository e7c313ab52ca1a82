"""The errors a user can act on. Each message says what was expected, what came and what to try."""

from importlib.util import find_spec


class EmolensError(Exception):
    """Base of every error that emolens raises on purpose."""


class InputError(EmolensError, ValueError):
    """A file, column, text or option cannot be used as given."""


class ModelError(EmolensError):
    """A model cannot be found, read, run or exported."""


class MissingExtraError(EmolensError, ImportError):
    """A feature needs packages that the plain install leaves out."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise `MissingExtraError`, with the install command, unless all `modules` are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"This needs emolens's '{extra}' extra (not installed: {', '.join(missing)}). "
            f'In the emolens folder, run: pip install ".[{extra}]"'
        )
