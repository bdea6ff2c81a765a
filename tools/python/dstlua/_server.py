"""A whole server, on disk or in memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ._request import (
    Changes,
    ModId,
    ModIds,
    Options,
    Response,
    Text,
    perform,
    to_choices,
    to_dict,
    to_ids,
    to_path,
)
from .errors import UsageError
from .types import Diagnostic, Info, ListedMod, ShardWorld, Snapshot, WorldOptions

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
        mods: str | Path | Iterable[str | Path] | None = None,
        files: Mapping[str, Text] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.files = None if files is None else to_dict("the files", files)
        self._options = options
        mods = () if mods is None else mods
        folders = mods if isinstance(mods, Iterable) and not isinstance(mods, str) else [mods]
        self._place = {
            "path": self._spelled(path),
            "game": None if game is None else self._spelled(game),
            "mods": [self._spelled(folder) for folder in folders],
        }

    def _spelled(self, path: str | Path) -> object:
        return to_path(path, self.files is None)

    def _ask(
        self, operation: str, options: Options, path: str | Path | None = None, **request: Any
    ) -> Response:
        server = {**(self._place if path is None else {"path": self._spelled(path)}), "files": self.files}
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

    def info(self, path: str | Path, **options: Unpack[Options]) -> Info:
        """As the function `info`, for the mod's folder, manifest or zip at `path`."""
        return cast(Info, self._ask("info", options, path).result)

    def run(self, path: str | Path, **options: Unpack[Options]) -> Any:
        """As the function `run`, for the file, the mod's folder or the zip at `path`."""
        return self._ask("run", options, path).result

    def list_mods(self, **options: Unpack[Options]) -> Answer[ListedMod]:
        """The mods that each shard lists."""
        return self._answer("listMods", options)

    def installed_mods(self, **options: Unpack[Options]) -> Answer[ListedMod]:
        """The mods that are installed for each shard, whether it lists them or not."""
        return self._answer("installedMods", options)

    def mod_info(self, id: ModId, **options: Unpack[Options]) -> Info:
        """The form of an installed mod, in the cluster's language."""
        return cast(Info, self._ask("modInfo", options, ids=to_ids(id)).result)

    def enable_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Turns mods on in every shard, and has the install download them."""
        return self._edit("enableMods", options, ids=to_ids(ids))

    def disable_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Turns mods off in every shard, keeping their options."""
        return self._edit("disableMods", options, ids=to_ids(ids))

    def remove_mods(self, ids: ModIds, **options: Unpack[Options]) -> Changes:
        """Removes mods from every shard, and from the install's downloads."""
        return self._edit("removeMods", options, ids=to_ids(ids))

    def sync_downloads(self, **options: Unpack[Options]) -> Changes:
        """Adds the mods that the shards enable to the install's list of downloads."""
        return self._edit("syncDownloads", options)

    def set_mod_options(self, id: ModId, values: dict[str, Any], **options: Unpack[Options]) -> Changes:
        """Sets options of a mod in every shard. `None` restores a default."""
        return self._edit("setModOptions", options, ids=to_ids(id), values=values)

    def choose_mod_options(self, form: Info, choices: Choices, **options: Unpack[Options]) -> Changes:
        """Saves a form of `mod_info`. `choices` are as for the function `choose_mod_options`."""
        if not isinstance(form, dict) or not {"folder_name", "locale"} <= form.keys():
            raise UsageError("the form must be what mod_info gave")
        options["locale"] = form["locale"]
        return self._edit(
            "chooseModOptions", options, ids=to_ids(form["folder_name"]), values=to_choices(choices)
        )

    def show_world(self, **options: Unpack[Options]) -> Answer[ShardWorld]:
        """The level that each shard will get."""
        return self._answer("showWorld", options)

    def set_world(self, values: dict[str, Any], **options: Unpack[Options]) -> Changes:
        """Changes world settings where they take effect."""
        return self._edit("setWorld", options, values=values)

    def set_world_preset(self, id: str, **options: Unpack[Options]) -> Changes:
        """Starts the settings afresh from a preset: in the one shard, or in those that have its location."""
        return self._edit("setWorldPreset", options, ids=[id])

    def world_options(self, **options: Unpack[Options]) -> WorldOptions:
        """Everything for a settings form: from `game`, with labels, or else from a built-in table."""
        return cast(WorldOptions, self._ask("worldOptions", options).result)

    def saves(self, **options: Unpack[Options]) -> Answer[Snapshot]:
        """Each shard's snapshots, with their days and seasons."""
        return self._answer("saves", options)
