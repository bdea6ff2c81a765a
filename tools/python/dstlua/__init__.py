"""Reads and edits the Lua files of Don't Starve Together exactly as the game does, in a sandbox.

A source is a `str` of Lua, `bytes`, or a `Path`. An edit gives text for text and bytes for bytes. For a
`Path` it writes the files, and gives their new contents. The shapes of results are in `dstlua.types`.
"""

from . import types
from ._files import (
    check,
    choose_mod_options,
    compile,
    disable_mods,
    enable_mods,
    info,
    list_mods,
    listing,
    patch,
    remove_mods,
    run,
    scan,
    set_mod_options,
    tree,
    world_options,
)
from ._native import VERSION
from ._request import Changes, Options, Source
from ._server import Answer, Server
from .errors import DstluaError, DstluaWarning, FileError, LimitError, LuaError, RefusedError, UsageError

__version__ = VERSION
__all__ = [
    "Answer",
    "Changes",
    "DstluaError",
    "DstluaWarning",
    "FileError",
    "LimitError",
    "LuaError",
    "Options",
    "RefusedError",
    "Server",
    "Source",
    "UsageError",
    "check",
    "choose_mod_options",
    "compile",
    "disable_mods",
    "enable_mods",
    "info",
    "list_mods",
    "listing",
    "patch",
    "remove_mods",
    "run",
    "scan",
    "set_mod_options",
    "tree",
    "types",
    "world_options",
]
