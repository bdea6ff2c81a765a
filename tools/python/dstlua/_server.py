"""A whole server, on disk or in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ._request import Changes, ModId, ModIds, Options, Response, Text, perform, to_ids
from .types import Diagnostic, ListedMod, ShardWorld, Snapshot, WorldOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._files import Choices, Path

Row = TypeVar("Row")


@dataclass
class Answer(Generic[Row]):
    """What is known of a server, and the problems that kept anything from being known."""

    rows: list[Row]
    problems: list[Diagnostic]


class Server:
    """Answers for a cluster, or one of its shards, as the game would.

    `game` is the dedicated server's install, and `mods` are more folders of installed mods. An edit lands
    in all of its files or in none. With `files`, paths are keys of that mapping, and edits change only
    `self.files`.
    """

    def __init__(
        self,
        path: str | Path = ".",
        *,
        game: str | Path | None = None,
        mods: str | Path | Iterable[str | Path] = (),
        files: Mapping[str, Text] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.files = None if files is None else dict(files)
        self._options = options
        self._place = {
            "path": os.fspath(path),
            "game": None if game is None else os.fspath(game),
            "mods": [
                os.fspath(folder) for folder in ([mods] if isinstance(mods, (str, os.PathLike)) else mods)
            ],
        }

    def _ask(self, operation: str, options: Options, **request: Any) -> Response:
        server = {**self._place, "files": self.files}
        return perform({"operation": operation, "server": server, **request}, self._options | options)

    def _answer(self, operation: str, options: Options) -> Answer[Any]:
        response = self._ask(operation, options)
        return Answer(response.result, response.notes["problems"])

    def _edit(self, operation: str, options: Options, **request: Any) -> Changes:
        changes = self._ask(operation, options, **request).changes()
        if self.files is not None and not (self._options | options).get("dry_run"):
            self.files.update(changes)
        return changes

    def check(self, **options: Unpack[Options]) -> list[Diagnostic]:
        """The problems at the path. A `fatal` one stops the server; an `unreadable` may hide one."""
        return cast("list[Diagnostic]", self._ask("check", options).result)

    def list_mods(self, **options: Unpack[Options]) -> Answer[ListedMod]:
        """The mods of every shard."""
        return self._answer("listMods", options)

    def enable_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Turns mods on in every shard, and has the install download them."""
        return self._edit("enableMods", options, ids=to_ids(ids))

    def disable_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Turns mods off in every shard, keeping their options."""
        return self._edit("disableMods", options, ids=to_ids(ids))

    def remove_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Removes mods from every shard, and from the install's downloads."""
        return self._edit("removeMods", options, ids=to_ids(ids))

    def set_mod_options(self, id: ModId, values: dict[str, Any], **options: Unpack[Options]) -> Changes:
        """Sets options of a mod in every shard. `None` restores a default."""
        return self._edit("setModOptions", options, ids=to_ids(id), values=values)

    def choose_mod_options(
        self, id: ModId, manifest: Text, choices: Choices, **options: Unpack[Options]
    ) -> Changes:
        """Saves a form. `choices` go from a row's position in `info` to that of its choice, or to `None`."""
        return self._edit(
            "chooseModOptions", options, ids=to_ids(id), manifest=manifest, values=dict(choices)
        )

    def show_world(self, **options: Unpack[Options]) -> Answer[ShardWorld]:
        """The level that each shard will get."""
        return self._answer("showWorld", options)

    def set_world(self, values: dict[str, Any], **options: Unpack[Options]) -> Changes:
        """Changes world settings where they take effect."""
        return self._edit("setWorld", options, values=values)

    def world_options(self, **options: Unpack[Options]) -> WorldOptions:
        """Everything for a settings form: from `game`, with labels, or else from a built-in table."""
        return cast(WorldOptions, self._ask("worldOptions", options).result)

    def saves(self, **options: Unpack[Options]) -> Answer[Snapshot]:
        """Each shard's snapshots, with their days and seasons."""
        return self._answer("saves", options)
