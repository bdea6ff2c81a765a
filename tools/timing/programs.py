"""Ordinary Lua: whole programs, and the standard library function by function."""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

from .measure import ROOT, Command, Engines, progress, race, run
from .report import Report, duration, times_faster

RIVALS = ("lua5.2", "peer-lua54", "peer-luajit")

# Inner iterations, for about half a second each on Lua 5.4. CD, Havlak, Mandelbrot and NBody know
# their right answer at a few sizes only, and Havlak takes several seconds even at its smallest.
ARE_WE_FAST_YET = {
    "Bounce": 700,
    "CD": 100,
    "DeltaBlue": 6000,
    "Havlak": 1,
    "Json": 45,
    "List": 900,
    "Mandelbrot": 750,
    "NBody": 250000,
    "Permute": 550,
    "Queens": 750,
    "Richards": 15,
    "Sieve": 1800,
    "Storage": 270,
    "Towers": 300,
}


def interpreters(engines: Engines, *arguments: str | Path) -> dict[str, Command]:
    return {
        "dstlua": [engines.dstlua, "exec", *arguments],
        "lua5.2": ["lua5.2", *arguments],
        "peer-lua54": [engines.peers / "peer-lua54", "exec", *arguments],
        "peer-luajit": [engines.peers / "peer-luajit", "exec", *arguments],
    }


def own(report: Report, engines: Engines, rounds: int) -> None:
    times = {}
    for path in sorted((ROOT / "benches" / "programs").glob("*.lua")):
        commands = interpreters(engines, path)
        if run(commands["dstlua"]) != run(commands["lua5.2"]):
            sys.exit(f"error: dstlua and lua5.2 print different checksums for {path}")
        times[path.stem] = race(path.stem, commands, rounds)
    summarize(report, "`benches/programs`", times, None)


def cliffs(report: Report, engines: Engines, folder: Path, rounds: int) -> None:
    for path in sorted(folder.glob("*.lua")):
        commands: dict[str, Command] = {"dstlua": [engines.dstlua, "exec", path], "lua5.2": ["lua5.2", path]}
        report.compare(f"`{path.name}`", race(path.stem, commands, rounds), "dstlua", "lua5.2", 0.9)


def are_we_fast_yet(report: Report, engines: Engines, folder: Path, rounds: int) -> None:
    # These programs check their own results.
    times = {
        name: race(name, interpreters(engines, "harness.lua", name, "1", str(size)), rounds, folder)
        for name, size in ARE_WE_FAST_YET.items()
    }
    summarize(report, "Are We Fast Yet", times, 1.15)


def summarize(
    report: Report, title: str, times: dict[str, dict[str, float]], against_luajit: float | None
) -> None:
    ratios = {rival: {name: row[rival] / row["dstlua"] for name, row in times.items()} for rival in RIVALS}
    work = f"{title} through `dstlua exec`"
    for rival, target in (("peer-lua54", 1.1), ("peer-luajit", against_luajit)):
        report.ratio(f"{work}, geometric mean", f"`{rival}`", geometric_mean(ratios[rival].values()), target)
    worst = min(times, key=ratios["lua5.2"].__getitem__)
    report.ratio(f"{work}, the worst ({worst})", "`lua5.2`", ratios["lua5.2"][worst], 1.0)
    rows = [
        (name, duration(row["dstlua"]), *(times_faster(ratios[rival][name]) for rival in RIVALS))
        for name, row in times.items()
    ]
    report.section(title, ("Program", "dstlua", *(f"Against {rival}" for rival in RIVALS)), rows)


def library(report: Report, engines: Engines, rounds: int) -> None:
    progress("the library")
    commands = interpreters(engines, ROOT / "benches" / "library.lua")
    samples: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for engine in ("dstlua", "lua5.2", "peer-lua54"):
            for line in run(commands[engine]).splitlines():
                name, size, seconds = line.split("\t")
                samples[name, size][engine].append(float(seconds))
    if missing := [name for (name, _), row in samples.items() if "dstlua" not in row]:
        sys.exit(f"error: dstlua lacks {', '.join(missing)}")

    ratios = {
        case: {engine: median(values) / median(row["dstlua"]) for engine, values in row.items()}
        for case, row in samples.items()
    }
    mean = geometric_mean(row["lua5.2"] for row in ratios.values())
    report.ratio("`benches/library.lua`, geometric mean", "`lua5.2`", mean)
    rows = [
        (
            *case,
            duration(median(samples[case]["dstlua"])),
            # Lua 5.4 has no bit32, among others.
            *(times_faster(row[rival]) if rival in row else "" for rival in ("lua5.2", "peer-lua54")),
        )
        for case, row in sorted(ratios.items(), key=lambda entry: entry[1]["lua5.2"])
    ]
    heading = ("Case", "Size", "dstlua", "Against lua5.2", "Against peer-lua54")
    report.section("The library, worst first", heading, rows)
