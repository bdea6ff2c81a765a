"""The functions that take one file: as text, as bytes, or by its `Path`."""

from __future__ import annotations

import os
from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Any, AnyStr, Literal, cast, overload

from . import _native
from ._request import (
    Changes,
    ModId,
    ModIds,
    Options,
    Response,
    Source,
    Text,
    library_options,
    perform,
    to_choices,
    to_ids,
    to_json,
    to_path,
)
from .errors import UsageError, _error
from .types import Code, Diagnostic, ErrorKind, Info, ListedMod, ScanInfoRow, ScanRow, WorldOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

    Path = os.PathLike[str]
    Choices = Mapping[int, int | None]

#: What stopped a file, by the code of its problem.
KINDS: dict[Code, ErrorKind] = {
    "syntax-error": "syntax",
    "bad-bytecode": "bytecode",
    "limit-reached": "limit",
    "unreadable": "io",
}


def ask(operation: str, source: Source, options: Options, **request: Any) -> Response:
    subject = {"server": {"path": to_path(source)}} if isinstance(source, os.PathLike) else {"source": source}
    return perform({"operation": operation, **subject, **request}, options)


def run(source: Source, **options: Unpack[Options]) -> Any:
    """Runs source, bytecode or a save. A manifest gives its globals, other files what they return."""
    return ask("run", source, options).result


def compile(source: Source, **options: Unpack[Options]) -> bytes:
    """Gives bytecode, which the other functions and the command load without parsing."""
    return ask("compile", source, options).attachments[0]


def listing(source: Source, **options: Unpack[Options]) -> str:
    """The instructions of source or bytecode."""
    return cast(str, ask("listing", source, options).result)


def tree(source: Source, **options: Unpack[Options]) -> dict[str, Any]:
    """The lossless syntax tree, also of a broken file."""
    return cast("dict[str, Any]", ask("tree", source, options).result)


def info(source: Source, **options: Unpack[Options]) -> Info:
    """A manifest as the game understands it. One that fails still has an answer, with `loads` false."""
    return cast(Info, ask("info", source, options).result)


def check(source: Source, **options: Unpack[Options]) -> list[Diagnostic]:
    """The problems of a manifest, of the server file that `file_name` names, or of all that is at a path."""
    return cast("list[Diagnostic]", ask("check", source, options).result)


def list_mods(source: Source, **options: Unpack[Options]) -> list[ListedMod]:
    """The mods of a `modoverrides.lua`. If one of several shards cannot be read, that is an error."""
    response = ask("listMods", source, options)
    for problem in response.notes["problems"]:
        if problem["severity"] == "error":
            place = {"path": problem["path"], "line": problem["line"], "column": problem["column"]}
            raise _error(KINDS.get(problem["code"], "runtime"), problem["message"], **place)
    return cast("list[ListedMod]", response.result)


def world_options() -> WorldOptions:
    """The game's world settings and presets, without labels. `Server` can read an install's own."""
    return cast(WorldOptions, perform({"operation": "worldOptions"}, {}).result)


def edit(operation: str, source: Source, options: Options, **request: Any) -> Text | Changes:
    response = ask(operation, source, options, **request)
    if isinstance(source, os.PathLike):
        return response.changes()
    edited = response.attachments[0]
    return edited.decode("utf-8", "surrogateescape") if isinstance(source, str) else edited


@overload
def patch(source: AnyStr, changes: object, **options: Unpack[Options]) -> AnyStr: ...
@overload
def patch(source: Path, changes: object, **options: Unpack[Options]) -> Changes: ...
def patch(source: Source, changes: object, **options: Unpack[Options]) -> Text | Changes:
    """Applies a JSON merge patch (RFC 7386) to a file that returns a table, keeping comments and layout."""
    return edit("patch", source, options, values=changes)


class Switch:
    """An edit of `modoverrides.lua` that needs only the ids of mods."""

    def __init__(self, operation: str, doc: str) -> None:
        self._operation = operation
        self.__name__ = operation.replace("Mods", "_mods")
        self.__doc__ = doc

    @overload
    def __call__(self, source: AnyStr, ids: ModIds, **options: Unpack[Options]) -> AnyStr: ...
    @overload
    def __call__(self, source: Path, ids: ModIds, **options: Unpack[Options]) -> Changes: ...
    def __call__(self, source: Source, ids: ModIds, **options: Unpack[Options]) -> Text | Changes:
        return edit(self._operation, source, options, ids=to_ids(ids))


enable_mods = Switch("enableMods", "Turns mods on, adding those that are not listed.")
disable_mods = Switch("disableMods", "Turns mods off, keeping their options.")
remove_mods = Switch("removeMods", "Removes mods and their options.")


@overload
def set_mod_options(
    source: AnyStr, id: ModId, values: dict[str, Any], **options: Unpack[Options]
) -> AnyStr: ...
@overload
def set_mod_options(
    source: Path, id: ModId, values: dict[str, Any], **options: Unpack[Options]
) -> Changes: ...
def set_mod_options(
    source: Source, id: ModId, values: dict[str, Any], **options: Unpack[Options]
) -> Text | Changes:
    """Sets options of a mod. `None` restores a default."""
    return edit("setModOptions", source, options, ids=to_ids(id), values=values)


@overload
def choose_mod_options(
    source: AnyStr, id: ModId, manifest: Source, choices: Choices, **options: Unpack[Options]
) -> AnyStr: ...
@overload
def choose_mod_options(
    source: Path, id: ModId, manifest: Source, choices: Choices, **options: Unpack[Options]
) -> Changes: ...
def choose_mod_options(
    source: Source, id: ModId, manifest: Source, choices: Choices, **options: Unpack[Options]
) -> Text | Changes:
    """Saves a form. `choices` go from a row's position in `info` to that of its choice, or to `None`."""
    if isinstance(manifest, os.PathLike):
        manifest = ask("compile", manifest, {**options, "as_": "modinfo", "file_name": None}).attachments[0]
    return edit(
        "chooseModOptions", source, options, ids=to_ids(id), manifest=manifest, values=to_choices(choices)
    )


@overload
def scan(
    *paths: str | Path, info: Literal[False] = ..., jobs: int | None = ..., **options: Unpack[Options]
) -> Generator[ScanRow]: ...
@overload
def scan(
    *paths: str | Path, info: Literal[True], jobs: int | None = ..., **options: Unpack[Options]
) -> Generator[ScanInfoRow]: ...
@overload
def scan(
    *paths: str | Path, info: bool, jobs: int | None = ..., **options: Unpack[Options]
) -> Generator[ScanRow | ScanInfoRow]: ...
def scan(
    *paths: str | Path, info: bool = False, jobs: int | None = None, **options: Unpack[Options]
) -> Generator[Any]:
    """A row for each mod under the paths, failed mods too, from `jobs` threads: by default one a core."""
    try:
        for path in paths:
            os.lstat(os.fspath(path))
        jobs = (os.cpu_count() or 1) if jobs is None else jobs
        rows = _native.Scan(
            [os.fspath(path) for path in paths], to_json(library_options(options)), info, jobs
        )
    except OSError as cause:
        raise _error("io", str(cause.strerror), path=cause.filename) from cause
    except (TypeError, ValueError, OverflowError) as cause:
        raise UsageError(str(cause)) from cause
    return read_rows(rows, os.getpid())


def read_rows(rows: _native.Scan, process: int) -> Generator[Any]:
    while os.getpid() == process:
        if (row := rows.next_row()) is None:
            return
        yield _native.decode(row)
    raise UsageError("a scan's threads do not survive a fork; start the scan in the process that reads it")
