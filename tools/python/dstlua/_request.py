"""Turns arguments into a request, and the response into a result or an exception."""

from __future__ import annotations

import json
import math
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Callable, NamedTuple, TypeVar, Union

from . import _native
from .errors import DstluaWarning, UsageError, _error
from .types import CallOptions

Text = Union[str, bytes]
Source = Union[str, bytes, "os.PathLike[str]"]
ModId = Union[str, int]
ModIds = Union[ModId, Iterable[ModId]]
#: The new contents of the files that an edit changes, by their paths.
Changes = dict[str, bytes]
ENCODER = json.JSONEncoder(allow_nan=False)
Key = TypeVar("Key")
Value = TypeVar("Value")


class Options(CallOptions, total=False):
    """Every function takes every option, so that one dict can serve them all."""

    #: Installed manifests, by the names of their folders. A `Server` has them besides those of its install.
    manifests: Mapping[str, Text]
    #: Work out an edit of files on disk, but write nothing.
    dry_run: bool
    #: Is given each warning. By default each is a `DstluaWarning`.
    on_warning: Callable[[str], object]
    #: Is given all that the script printed, if anything.
    on_print: Callable[[str], object]


OWN = Options.__annotations__.keys() - CallOptions.__annotations__.keys()


class Response(NamedTuple):
    result: Any
    attachments: list[bytes]
    notes: dict[str, Any]

    def changes(self) -> Changes:
        return dict(zip(self.notes["paths"], self.attachments))


def to_ids(ids: ModIds) -> list[str]:
    listed = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, (str, bytes)) else [ids]
    if not all(isinstance(each, str) or type(each) is int for each in listed):
        raise UsageError("a mod's id must be a str or an int")
    return [str(each) for each in listed]


def to_path(path: str | os.PathLike[str], is_on_disk: bool = True) -> str | list[int]:
    """JSON has only Unicode, so a name that may not be UTF-8 goes as its bytes."""
    try:
        name = os.fsdecode(path)
        return list(os.fsencode(name)) if is_on_disk and not name.isascii() else name
    except (TypeError, ValueError) as cause:
        raise UsageError(f"this is not a path: {cause}") from cause


def to_choices(choices: Mapping[int, int | None]) -> dict[str, int | None]:
    return {str(row): choice for row, choice in to_dict("the choices", choices).items()}


def to_dict(subject: str, mapping: Mapping[Key, Value]) -> dict[Key, Value]:
    if not isinstance(mapping, Mapping):
        raise UsageError(f"{subject} must be a mapping, not {type(mapping).__name__}")
    return dict(mapping)


def check_keys(value: object) -> None:
    """`json` would turn the key 10 into "10", which in Lua is another key."""
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise TypeError(f'the key {key!r} is not a str; Lua\'s key 10 is written "[10]"')
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        for each in value:
            check_keys(each)


def to_json(value: object) -> str:
    try:
        check_keys(value)
        return ENCODER.encode(value)
    except (TypeError, ValueError, RecursionError) as cause:
        raise UsageError(f"an argument cannot be written as JSON: {cause}") from cause


def library_options(options: Mapping[str, object]) -> dict[str, object]:
    """JSON has no infinity, so the library takes the word."""
    return {
        name: "Infinity" if value == math.inf else value for name, value in options.items() if name not in OWN
    }


def warn(message: str) -> None:
    # A mod's text must not reach a terminal as control characters.
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
    level = 1
    while sys._getframe(level - 1).f_globals.get("__package__") == __package__:
        level += 1
    warnings.warn(shown, DstluaWarning, stacklevel=level)


def perform(request: dict[str, Any], options: Options) -> Response:
    """`request` is as spec/schemas/request.json has it, but with texts in place of attachments."""
    attachments: list[bytes] = []

    def attach(text: Text) -> int:
        if not isinstance(text, (str, bytes, bytearray, memoryview)):
            raise UsageError(f"a file's text must be a str or bytes, not {type(text).__name__}")
        is_legacy = str(options.get("encoding") or "utf8").lower() not in ("utf8", "utf-8")
        if is_legacy and isinstance(text, str) and not text.isascii():
            raise UsageError("a str is Unicode already; with the option encoding, pass the file's bytes")
        try:
            attachments.append(
                text.encode("utf-8", "surrogateescape") if isinstance(text, str) else bytes(text)
            )
        except UnicodeEncodeError as cause:
            raise UsageError(f"a source is not Unicode: {cause}") from cause
        return len(attachments) - 1

    def attach_all(texts: Mapping[str, Text] | None) -> dict[str, int] | None:
        return (
            None
            if texts is None
            else {name: attach(text) for name, text in to_dict("the files", texts).items()}
        )

    request = request | {name: attach(request[name]) for name in ("source", "manifest") if name in request}
    if "server" in request:
        request["server"] = request["server"] | {"files": attach_all(request["server"].get("files"))}
    request.update(
        mods=attach_all(options.get("manifests")), options=library_options(options), spelling="snakeCase"
    )
    notes_json, result_json, given = _native.serve(to_json(request), attachments, not options.get("dry_run"))

    notes = _native.decode(notes_json)
    try:
        result = None if result_json is None else _native.decode(result_json)
    except ValueError as cause:
        raise _error("conversion", f"the file's JSON has no Python value: {cause}") from cause
    if notes["printed"] and options.get("on_print") is not None:
        options["on_print"](notes["printed"])
    for warning in notes["warnings"]:
        (options.get("on_warning") or warn)(warning)
    if failure := notes["error"]:
        raise _error(**failure, path=notes["path"], partial=result)
    return Response(result, given, notes)
