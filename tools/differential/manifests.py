"""Lua 5.1 manifests: the rows of `dstlua scan` must hold what `lua5.1` makes of them."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from borders import stores
from grammar import Grammar, broken_lines
from process import capture

GRAMMAR = Grammar("common.grammar", "lua51.grammar", stores=lambda random: stores(random, has_library=False))
ORACLE = Path(__file__).with_name("oracle.lua")
DAMAGED_SHARE = 0.15


@dataclass
class Manifests:
    binary: str

    def generate(self, random: Random) -> str:
        tokens = broken_lines(GRAMMAR.expand("chunk", random), random, before_parenthesis=False)
        if random.random() < DAMAGED_SHARE:
            index = random.randrange(len(tokens))
            damage = GRAMMAR.expand("damage", random) + " "
            tokens[index : index + 1] = random.choice(([], [damage], [damage, tokens[index]]))
            if random.random() < 0.1:
                del tokens[index:]
            # Damage that still parses could loop for ever, so such a manifest is only compiled.
            tokens.insert(0, "do return end ")
        return "".join(tokens).replace("\n", random.choice(("\n", "\n", "\r\n")))

    def save(self, source: str, stem: Path) -> Path:
        path = stem / "mod" / "modinfo.lua"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.encode())
        return path

    def compare(self, sources: list[str], scratch: Path) -> list[str | None]:
        paths = [str(self.save(source, scratch / str(index))) for index, source in enumerate(sources)]
        reference = subprocess.run(["lua5.1", ORACLE, *paths], stdout=subprocess.PIPE, check=True)
        output, ending = capture(self.binary, "scan", scratch, "--locale", "en")
        rows = {row["path"]: row for row in json_lines(output)}
        return [
            judge(wanted, rows[path]) if path in rows else f"no row: {ending}"
            for path, wanted in zip(paths, json_lines(reference.stdout), strict=True)
        ]


def json_lines(output: bytes) -> list[dict[str, Any]]:
    """The complete lines: a crash may cut the last one short."""
    return [json.loads(line.decode(errors="replace"), parse_int=float) for line in output.split(b"\n")[:-1]]


def judge(wanted: dict[str, Any], row: dict[str, Any]) -> str | None:
    if not same_error(wanted["error"], row["error"]):
        return f"error\n  want {wanted['error']!r}\n  got  {row['error']!r}"
    return difference(wanted["globals"], row["globals"], "globals")


def same_error(wanted: str | None, got: dict[str, Any] | None) -> bool:
    if wanted is None or got is None:
        return wanted is None and got is None
    position = re.match(r"script:(\d+): ", wanted)
    if position and got["line"] != int(position[1]):
        return False
    words = wanted[position.end() if position else 0 :]
    # dstlua may add a hint after PUC's words, and it quotes only the first 120 bytes of a token.
    cut = re.fullmatch(r"(.* near '.{100,})\.\.\.'", got["message"], re.DOTALL)
    return words.startswith(cut[1]) if cut else bool(got["message"].startswith(words))


def difference(want: object, got: object, where: str) -> str | None:
    if isinstance(want, dict) and isinstance(got, dict):
        if want.keys() != got.keys():
            return f"{where}: keys differ: {sorted(want.keys() ^ got.keys())}"
        inner = (difference(want[key], got[key], f"{where}.{key}") for key in want)
    elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        inner = (difference(item, got[index], f"{where}[{index}]") for index, item in enumerate(want))
    elif type(want) is type(got) and want == got:  # Python alone would take true for 1
        return None
    else:
        return f"{where}\n  want {want!r:.300}\n  got  {got!r:.300}"
    return next(filter(None, inner), None)
