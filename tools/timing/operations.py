"""The rest of a panel's job, each at two sizes; saves; and calls between Rust and Lua."""

import json
import os
import random
from pathlib import Path

from .manifests import fastest_peer
from .measure import ROOT, Command, Engines, peak_mebibytes, race, run
from .report import Report, duration, times_faster

SIZES = (100, 1000)
OPTIONS_A_MOD = 12


def manifest(name: str, rows: int, chance: random.Random) -> str:
    def row(number: int) -> str:
        values = range(chance.randrange(2, 9))
        choices = ", ".join(
            f'{{ description = "{name} {number} {value}", data = {value} }}' for value in values
        )
        return f'  {{ name = "option{number}", default = 0, options = {{ {choices} }} }},\n'

    head = f'name = "{name}"\ndescription, author, version, api_version = "", "A", "1", 10\n'
    return f"{head}configuration_options = {{\n{''.join(map(row, range(rows)))}}}\n"


def write_server(folder: Path, size: int) -> None:
    """Two shards with `size` installed mods, and one more manifest of as many rows."""
    chance = random.Random(size)
    ids = range(1, size + 1)
    values = ", ".join(f"option{number} = 1" for number in range(OPTIONS_A_MOD))
    entries = (
        f'  ["workshop-{id}"] = {{ enabled = true, configuration_options = {{ {values} }} }},\n' for id in ids
    )
    overrides = f"return {{\n{''.join(entries)}}}\n"
    files = {f"mods/workshop-{id}/modinfo.lua": manifest(f"Mod {id}", OPTIONS_A_MOD, chance) for id in ids}
    files["mods/dedicated_server_mods_setup.lua"] = "".join(f'ServerModSetup("{id}")\n' for id in ids)
    files["modinfo.lua"] = manifest("Large", size, chance)
    files["Camp/cluster.ini"] = "[GAMEPLAY]\n"
    for shard, preset in (("Master", "SURVIVAL_TOGETHER"), ("Caves", "DST_CAVE")):
        files[f"Camp/{shard}/server.ini"] = f"[SHARD]\nis_master = {json.dumps(shard == 'Master')}\n"
        files[f"Camp/{shard}/modoverrides.lua"] = overrides
        files[f"Camp/{shard}/worldgenoverride.lua"] = (
            f'return {{ override_enabled = true, preset = "{preset}" }}'
        )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commands(report: Report, engines: Engines, scratch: Path, rounds: int) -> None:
    cluster = "check Camp --game ."
    lines = [
        cluster,
        "mods list -f Camp --game . --json",
        "mods enable 9999 -f Camp --game . --dry-run",
        "mods disable 7 -f Camp --dry-run",
        "mods remove 7 -f Camp --game . --dry-run",
        "mods set 7 option1=0 -f Camp --dry-run",
        'patch Camp/Master/modoverrides.lua {"a":1} --dry-run',
        "world set day=longday -f Camp --dry-run",
        "info modinfo.lua",
        "check modinfo.lua",
        "tree modinfo.lua",
        "compile modinfo.lua -o mod.luac",
        "run mod.luac",
    ]
    times = []
    for size in SIZES:
        write_server(scratch / str(size), size)
        racing: dict[str, Command] = {line: [engines.dstlua, *line.split()] for line in lines}
        times.append(race(f"commands at size {size}", racing, rounds * 3, scratch / str(size)))
    small, large = times
    work = (
        f"`dstlua check` of two shards with {SIZES[0]} installed mods ({duration(small[cluster])}), times 12"
    )
    against = f"{SIZES[1]:,} mods ({duration(large[cluster])})"
    report.ratio(work, against, 12 * small[cluster] / large[cluster], 1.0)
    rows = [(f"`{line}`", duration(small[line]), duration(large[line])) for line in lines]
    heading = ("Command", *(f"{size:,} mods or rows" for size in SIZES))
    report.section("Other commands, whole process", heading, rows)


def saves(report: Report, engines: Engines, folder: Path, scratch: Path, rounds: int) -> None:
    world = max((path for path in folder.rglob("0" + "[0-9]" * 9) if path.is_file()), key=os.path.getsize)
    # The peers know no saves, and print globals.
    plain = scratch / "world.lua"
    plain.write_bytes(b"world = (function() " + world.read_bytes().rstrip(b"\0") + b"\nend)()")
    racing: dict[str, Command] = {name: [peer, "run", plain] for name, peer in engines.built().items()}
    racing["dstlua"] = [engines.dstlua, "run", world, "--compact"]
    times = race("a saved world", racing, rounds * 3)
    size = world.stat().st_size
    memory = peak_mebibytes(racing["dstlua"], scratch) * 2**20 / size
    work = f"`dstlua run` on a saved world of {size / 1e6:.1f} MB, in {memory:.0f} bytes of memory a byte"
    report.compare(work, times, "dstlua", fastest_peer(times), 2.5)


def calls(report: Report) -> None:
    crate: Command = [
        "--manifest-path",
        ROOT / "tools/calls/Cargo.toml",
        "--target-dir",
        ROOT / "target/calls",
    ]
    lines = (line.split("\t") for line in run(["cargo", "run", "--release", *crate]).splitlines())
    rows = [
        (name, duration(float(ours)), times_faster(float(theirs) / float(ours)))
        for name, ours, theirs in lines
    ]
    report.section("Calls between Rust and Lua", ("Call", "dstlua", "Against mlua with Lua 5.4"), rows)
