"""The package's exceptions, and its warning."""

from __future__ import annotations

from typing import Any

from .types import ErrorKind


class DstluaError(Exception):
    """What every function of the package raises."""

    kind: ErrorKind = "usage"
    #: Counted from 1. Only a syntax error has a column.
    line: int | None = None
    column: int | None = None
    #: The file that the error is about, if it was read by its path.
    path: str | None = None
    #: From `run`: what a failed manifest had set, which the game keeps too.
    partial: Any = None

    def __str__(self) -> str:
        path = f"{self.path}: " if self.path else ""
        line = f"line {self.line}: " if self.line else ""
        return path + line + super().__str__()


class LuaError(DstluaError):
    """The input is not Lua or bytecode, or fails while it runs."""


class LimitError(DstluaError):
    """A limit was reached. The message names its option."""

    kind = "limit"


class RefusedError(DstluaError):
    """An edit could not be made exactly, so it was not made."""


class FileError(DstluaError):
    """A file could not be read or written."""

    kind = "io"


class UsageError(DstluaError, ValueError):
    """An argument or an option is wrong."""


class DstluaWarning(UserWarning):
    """The result may not be what is expected."""


_BY_KIND: dict[ErrorKind, type[DstluaError]] = {
    "limit": LimitError,
    "refused": RefusedError,
    "io": FileError,
    "usage": UsageError,
}


def _error(kind: ErrorKind, message: str, **attributes: object) -> DstluaError:
    error = _BY_KIND.get(kind, LuaError)(message)
    vars(error).update(attributes, kind=kind)
    return error
