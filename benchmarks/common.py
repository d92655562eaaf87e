"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

TFS2F = [sys.executable, "-m", "tfs2f"]


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    printed: str


def measure(*command: object) -> Finished:
    """Runs a command in a new process. Its peak memory is at least this process's, so call this
    before importing anything large."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return Finished(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, printed)
