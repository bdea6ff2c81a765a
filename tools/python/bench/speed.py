"""Usage: speed.py MODS SERVER_FILES. Times dstlua beside lupa and slpp, from bytes to dicts and lists."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lupa  # type: ignore
from slpp import slpp  # type: ignore

import dstlua

ROUNDS = 5
MAX_DEPTH = 64

Engine = Callable[[bytes], object]


def with_dstlua(file_name: str) -> Engine:
    return lambda source: dstlua.run(source, file_name=file_name, folder_name="workshop-1", on_warning=len)


def converted(value: Any, depth: int) -> object:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if lupa.lua_type(value) != "table" or depth > MAX_DEPTH:
        return value
    if len(value):
        return [converted(item, depth + 1) for item in value.values()]
    return {converted(key, MAX_DEPTH + 1): converted(item, depth + 1) for key, item in value.items()}


def with_lupa() -> Engine:
    """The peer keeps one state and gets a new environment for each file, which is its quickest way."""
    run = lupa.LuaRuntime(encoding=None).eval("""function(source)
        local globals = { locale = "en", folder_name = "workshop-1",
            ChooseTranslationTable = function(t) return t.en or t[1] end }
        return assert(load(source, "file", "t", globals))() or globals
    end""")
    return lambda source: converted(run(source), 0)


def with_slpp(source: bytes) -> object:
    return slpp.decode(source.decode(errors="replace").partition("return")[2])


def one_pass(engine: Engine, sources: list[bytes]) -> tuple[float, int]:
    start = time.process_time()
    loaded = 0
    for source in sources:
        try:
            loaded += engine(source) is not None
        except Exception:
            continue
    return time.process_time() - start, loaded


def compare(folder: str, file_name: str, peers: dict[str, Engine]) -> None:
    sources = [path.read_bytes() for path in sorted(Path(folder).rglob(file_name))]
    engines = {"dstlua": with_dstlua(file_name), **peers}
    # The engines take turns, so that a busy spell slows them all.
    rounds = [[one_pass(engine, sources) for engine in engines.values()] for _ in range(ROUNDS)]
    passes = [statistics.median_low(own) for own in zip(*rounds)]
    print(f"{len(sources)} times {file_name}")
    for name, (seconds, loaded) in zip(engines, passes):
        print(f"  {name:8}{seconds * 1000:7.0f} ms, {loaded} loaded, {seconds / passes[0][0]:.1f}x the time")


compare(sys.argv[1], "modinfo.lua", {"lupa": with_lupa()})
compare(sys.argv[2], "modoverrides.lua", {"lupa": with_lupa(), "slpp": with_slpp})
