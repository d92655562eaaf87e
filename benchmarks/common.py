"""What the benchmarks share."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

TFS2F = [sys.executable, "-m", "tfs2f"]
_LEAST_SECONDS = 4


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


def milliseconds(function: Callable[[], object], repeat: int = 21) -> float:
    """The median over some seconds, so that a short spell of other load cannot decide it."""
    function()
    times: list[float] = []
    while len(times) < repeat or sum(times) < _LEAST_SECONDS:
        times.append(timeit.timeit(function, number=1))
    return 1000 * median(times)


def row(*cells: object) -> None:
    """One line of a Markdown table."""
    texts = (f"{cell:.3g}" if isinstance(cell, float) and cell < 1000 else cell for cell in cells)
    print(
        "|",
        " | ".join(f"{text:.0f}" if isinstance(text, float) else str(text) for text in texts),
        "|",
        flush=True,
    )


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))
