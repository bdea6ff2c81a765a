"""Lua 5.2 programs: `dstlua exec` must print what `lua5.2` prints."""

import subprocess
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from random import Random

from borders import stores
from grammar import Grammar, broken_lines
from process import capture

GRAMMAR = Grammar("common.grammar", "lua52.grammar", stores=lambda random: stores(random, has_library=True))
HARNESS = Path(__file__).with_name("harness.lua").read_text(encoding="utf-8")
END_OF_PROGRAM = b"-- end of program\n"


@dataclass
class Programs:
    binary: str
    bytecode: bool

    def generate(self, random: Random) -> str:
        return "".join(broken_lines(GRAMMAR.expand("chunk", random), random, before_parenthesis=True))

    def save(self, source: str, stem: Path) -> Path:
        """Writes a script that runs alone. Its line numbers count from the start of the quoted program."""
        path = stem.with_suffix(".lua")
        path.write_text(self._script([source]), encoding="utf-8")
        return path

    def compare(self, sources: list[str], scratch: Path) -> list[str | None]:
        script = scratch / "batch.lua"
        script.write_text(self._script(sources), encoding="utf-8")
        reference = subprocess.run(["lua5.2", script], stdout=subprocess.PIPE, check=True)
        wanted = reference.stdout.split(END_OF_PROGRAM)[:-1]
        faults: list[str | None] = []
        while len(faults) < len(sources):
            output, ending = self._execute(script)
            finished = output.split(END_OF_PROGRAM)[:-1]
            faults += map(first_difference, wanted[len(faults) :], finished)
            if len(faults) < len(sources):
                # One program took the process down: blame it, and go on with the rest.
                faults.append(f"did not finish: {ending}")
                script.write_text(self._script(sources[len(faults) :]), encoding="utf-8")
        return faults

    def _script(self, sources: list[str]) -> str:
        flag = str(self.bytecode).lower()
        return HARNESS + "".join(f"run([=====[\n{source}\n]=====], {flag})\n" for source in sources)

    def _execute(self, script: Path) -> tuple[bytes, str]:
        if not self.bytecode:
            return capture(self.binary, "exec", script)
        compiled = script.with_suffix(".luac")
        subprocess.run([self.binary, "compile", script, "-o", compiled], check=True)
        return capture(self.binary, "exec", compiled)


def first_difference(wanted: bytes, got: bytes) -> str | None:
    if wanted == got:
        return None
    lines = enumerate(zip_longest(wanted.split(b"\n"), got.split(b"\n")), 1)
    number, (want, have) = next(line for line in lines if line[1][0] != line[1][1])
    return f"output line {number}\n  want {want!r:.300}\n  got  {have!r:.300}"
