"""Errors that a user can act on. Any other exception is a bug."""

import struct
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class StormkinError(Exception):
    """Bad input or a missing piece. The message is one line that names the cause."""


class UnusableFrameError(StormkinError):
    """One frame cannot be used; the others in the job still can."""


class StormkinWarning(UserWarning):
    """Something was skipped or converted, and the job went on."""


def warn(message: str) -> None:
    warnings.warn(message, StormkinWarning, stacklevel=2)


def unknown_name(what: str, name: object, choices: Iterable[str]) -> StormkinError:
    return StormkinError(f"unknown {what} {name!r}; choose from: {', '.join(choices) or 'none'}")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that only an optional extra supplies."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise StormkinError(
            f"this needs the {extra} extra ({error.name} is missing): in the stormkin folder, "
            f'run pip install ".[{extra}]"'
        ) from error


@contextmanager
def unusable_if_unreadable() -> Iterator[None]:
    """Wrap a decoder, so that a damaged file costs one frame and not the job."""
    try:
        yield
    except FileNotFoundError as error:
        raise UnusableFrameError("file not found") from error
    except (
        OSError,
        ValueError,
        KeyError,
        IndexError,
        EOFError,
        SyntaxError,
        RuntimeError,
        TypeError,
        struct.error,
        zlib.error,
    ) as error:
        detail = str(error).strip().splitlines() or [type(error).__name__]
        raise UnusableFrameError(f"unreadable file: {detail[0]}") from error
