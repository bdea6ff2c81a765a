"""Running an interpreter that may crash or hang."""

import subprocess
from pathlib import Path

TIMEOUT_SECONDS = 60


def capture(*command: str | Path) -> tuple[bytes, str]:
    """What the command wrote to standard output, and how it ended."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as late:
        return late.stdout or b"", f"still running after {TIMEOUT_SECONDS} s"
    return done.stdout, f"exit status {done.returncode}: {done.stderr[-400:].decode(errors='replace')!r}"
