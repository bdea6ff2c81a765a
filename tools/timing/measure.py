"""Running commands and timing them side by side."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Command = Sequence[str | Path]


@dataclass
class Engines:
    dstlua: Path
    peers: Path

    def built(self) -> dict[str, Path]:
        """The peers that are there, by name."""
        paths = [*sorted(self.peers.glob("peer-*")), *self.peers.glob("tuned-lua54")]
        return {path.name: path for path in paths}


def run(
    command: Command, folder: Path = ROOT, variables: Mapping[str, str] | None = None, discard: bool = False
) -> str:
    """The command's output. A failure ends the run, since its time would mean nothing."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **variables} if variables else None,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL if discard else subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    if done.returncode != 0:
        problem = done.stderr[-2000:].decode(errors="replace")
        sys.exit(f"error: {shlex.join(map(str, command))} ended with status {done.returncode}\n{problem}")
    return (done.stdout or b"").decode(errors="replace")


def seconds(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    run(command, folder, discard=True)
    return time.perf_counter() - start


def interleaved(label: str, measures: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median of each measure. They take turns, so that a slow spell of the machine hits them all."""
    progress(label)
    samples = defaultdict(list)
    for _ in range(rounds):
        for name, measure in measures.items():
            samples[name].append(measure())
    return {name: statistics.median(values) for name, values in samples.items()}


def race(label: str, commands: Mapping[str, Command], rounds: int, folder: Path = ROOT) -> dict[str, float]:
    """The median wall-clock seconds of each whole process."""
    return interleaved(
        label, {name: partial(seconds, line, folder) for name, line in commands.items()}, rounds
    )


def peak_mebibytes(command: Command, scratch: Path) -> float:
    # A direct child would inherit this interpreter's peak, so GNU time goes between.
    run(["time", "--format=%M", "--output", scratch / "peak", *command], discard=True)
    return int((scratch / "peak").read_text()) / 1024


def progress(label: str) -> None:
    print(f"timing {label}", file=sys.stderr)
