"""Loading batches ahead of their steps, in other processes where one is too slow."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tfs2f.parallel import in_pool

Arrays = dict[str, np.ndarray]
Load = Callable[[int], Arrays]

LOADERS = min(14, max(0, (os.cpu_count() or 1) - 2))  # each keeps its own decoded pairs

_load: Load  # in a loader


def loaded_ahead(
    load: Load, steps: Iterable[int], finish: Callable[[Arrays], Any], processes: int
) -> Generator[Any]:
    """`finish(load(step))` for each step, in order. With no `processes`, threads do it all."""
    if not processes:
        yield from in_pool(ThreadPoolExecutor(2), lambda step: finish(load(step)), steps, 6)
        return
    # A fork would copy the state of the GPU's driver.
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(processes, context, _begin, (load,)) as loaders,
    ):
        # Through files: reading megabytes from a pipe would keep taking the GIL from the trainer.
        def fetch(step: int) -> Any:
            path = Path(folder, str(step))
            loaders.submit(_save, step, path).result()
            arrays = safetensors.numpy.load_file(path)
            path.unlink()
            return finish(arrays)

        yield from in_pool(ThreadPoolExecutor(processes), fetch, steps, 2 * processes)


def _begin(load: Load) -> None:
    global _load
    _load = load
    # Signals reach the whole group, and the trainer needs its loaders until it has saved.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _save(step: int, path: Path) -> None:
    # safetensors writes an array's memory as it lies, whatever its strides.
    arrays = {name: np.ascontiguousarray(array) for name, array in _load(step).items()}
    safetensors.numpy.save_file(arrays, path)
