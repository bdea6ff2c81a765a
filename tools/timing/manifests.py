"""The main job: manifests to JSON, in memory and as whole processes."""

import json
import os
import shutil
import sys
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from .measure import ROOT, Command, Engines, interleaved, peak_mebibytes, race, run
from .report import Report, duration

FROM_SOURCE, FROM_BYTECODE = "dstlua", "dstlua from bytecode"
BENCHMARKS = {FROM_SOURCE: "corpus/source_to_json", FROM_BYTECODE: "corpus/bytecode_to_json"}


def find(corpus: Path) -> list[Path]:
    return sorted(corpus.rglob("modinfo.lua")) or sys.exit(f"error: no modinfo.lua under {corpus}")


def describe(corpus: Path) -> str:
    paths = find(corpus)
    return f"{len(paths):,} manifests ({sum(path.stat().st_size for path in paths) / 1e6:.1f} MB)"


def fastest_peer(times: Mapping[str, float]) -> str:
    return min((name for name in times if name.startswith("peer-")), key=times.__getitem__)


def criterion_seconds(benchmark: str, corpus: Path) -> float:
    home = ROOT / "target" / "criterion"
    estimates = home / benchmark / "new" / "estimates.json"
    estimates.unlink(missing_ok=True)
    brief = ["--warm-up-time", "0.5", "--measurement-time", "2", "--sample-size", "10", "--noplot"]
    variables = {"DSTLUA_CORPUS": str(corpus), "CRITERION_HOME": str(home)}
    run(["cargo", "bench", "--bench", "corpus", "--", benchmark, *brief], variables=variables)
    return float(json.loads(estimates.read_text())["median"]["point_estimate"]) / 1e9


def peer_seconds(peer: Path, corpus: Path) -> float:
    return float(run([peer, "bench", corpus, "5"]).rpartition("total_ms=")[2]) / 1e3


def bench(engines: Engines, corpus: Path, ours: list[str], rounds: int) -> dict[str, float]:
    measures: dict[str, Callable[[], float]] = {
        name: partial(criterion_seconds, BENCHMARKS[name], corpus) for name in ours
    }
    measures |= {name: partial(peer_seconds, peer, corpus) for name, peer in engines.built().items()}
    return interleaved(f"{describe(corpus)} in memory", measures, rounds)


def in_memory(report: Report, engines: Engines, corpus: Path, rounds: int) -> dict[str, float]:
    times = bench(engines, corpus, [FROM_SOURCE, FROM_BYTECODE], rounds)
    fastest = fastest_peer(times)
    work = "`corpus/source_to_json`, one thread"
    report.compare(work, times, FROM_SOURCE, fastest, 2.5)
    for peer in ("tuned-lua54", "peer-luajit"):
        if peer in times and peer != fastest:
            report.compare(work, times, FROM_SOURCE, peer, None)
    report.compare("`corpus/bytecode_to_json`, verification included", times, FROM_BYTECODE, fastest, 7.0)
    rows = [(name, duration(times[name])) for name in sorted(times, key=times.__getitem__)]
    report.section(f"{describe(corpus)} to JSON, in memory", ("Engine", "Time"), rows)
    return times


def subset(report: Report, engines: Engines, listing: Path, scratch: Path, rounds: int) -> None:
    corpus = scratch / "subsets" / listing.name
    for index, line in enumerate(filter(None, listing.read_text(encoding="utf-8").splitlines())):
        source = listing.parent / line
        folder = corpus / f"{index:06}" / source.parent.name
        folder.mkdir(parents=True)
        shutil.copyfile(source, folder / "modinfo.lua")
    times = bench(engines, corpus, [FROM_SOURCE], rounds)
    work = f"`corpus/source_to_json` on `{listing.name}`, {len(find(corpus)):,} manifests"
    report.compare(work, times, FROM_SOURCE, fastest_peer(times), 2.2)


def zipped(corpus: Path, scratch: Path) -> Path:
    """The corpus as the Workshop's legacy downloads."""
    root = scratch / "zipped" / "322330"
    for number, path in enumerate(find(corpus), 1):
        (root / str(number)).mkdir(parents=True)
        with zipfile.ZipFile(root / str(number) / "1_legacy.bin", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("modinfo.lua", path.read_bytes())
    return root


def scan_rows(engines: Engines, folder: Path) -> list[tuple[Path, bool]]:
    """Each mod's path and whether it loads."""
    rows = map(json.loads, run([engines.dstlua, "scan", folder]).split("\n")[:-1])
    return [(Path(row["path"]), row["error"] is None) for row in rows]


def processes(
    report: Report, engines: Engines, corpus: Path, scratch: Path, rounds: int, static: Path | None
) -> None:
    archives = zipped(corpus, scratch)
    rows = scan_rows(engines, corpus)
    if not len(rows) == len(scan_rows(engines, archives)) == len(find(corpus)):
        sys.exit("error: dstlua scan and the peers would not read the same number of manifests")
    scans(report, engines, corpus, archives, scratch, rounds * 3)

    loading = sorted((path for path, loads in rows if loads), key=os.path.getsize)
    median, largest = loading[len(loading) // 2], loading[-1]
    for label, path, target in (("a median manifest", median, 0.85), ("the largest manifest", largest, 1.5)):
        commands: dict[str, Command] = {
            "run": [engines.dstlua, "run", path],
            "peer-lua51 run": [engines.peers / "peer-lua51", "run", path],
            "compile": [engines.dstlua, "compile", path, "-o", scratch / "ours.luac"],
            "luac5.1": ["luac5.1", "-o", scratch / "theirs.luac", path],
        }
        commands |= {"static": [static, "run", path]} if static else {}
        times = race(label, commands, rounds * 67)
        subject = f"on {label}, {path.stat().st_size / 1000:.1f} kB"
        report.compare(f"`dstlua run` {subject}", times, "run", "peer-lua51 run", target)
        if static:
            report.compare("The same, linked statically", times, "static", "peer-lua51 run", max(target, 1.0))
        report.compare(f"`dstlua compile` {subject}", times, "compile", "luac5.1", None)


def scans(report: Report, engines: Engines, corpus: Path, archives: Path, scratch: Path, rounds: int) -> None:
    one, two, zips = "dstlua scan --jobs 1", "dstlua scan --jobs 2", "dstlua scan --jobs 1, zipped mods"
    commands: dict[str, Command] = {
        one: [engines.dstlua, "scan", corpus, "--jobs", "1"],
        two: [engines.dstlua, "scan", corpus, "--jobs", "2"],
        zips: [engines.dstlua, "scan", archives, "--jobs", "1"],
    }
    commands |= {f"{name} scan": [peer, "scan", corpus] for name, peer in engines.built().items()}
    times = race("scan", commands, rounds)
    report.compare(f"`{one}`, whole process", times, one, fastest_peer(times), 2.1)
    report.compare(f"`{two}`, whole process", times, two, fastest_peer(times), 3.8)
    rows = [
        (name, duration(times[name]), f"{peak_mebibytes(command, scratch):.1f} MiB")
        for name, command in commands.items()
    ]
    report.section(f"Scanning {describe(corpus)}, whole process", ("Command", "Time", "Peak memory"), rows)
