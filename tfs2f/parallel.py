"""Working through a long list on every core, in order and in bounded memory."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor

WORKERS = min(8, os.cpu_count() or 1)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    return in_pool(ThreadPoolExecutor(WORKERS), work, items, 4 * WORKERS)


def in_pool[Item, Result](
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result]:
    """Starts only so many items ahead, and closes the pool."""
    # `Executor.map` has a `buffersize` for this, but not in the Python 3.12 of many GPU hosts.
    futures = (pool.submit(work, item) for item in items)
    try:
        started = deque(itertools.islice(futures, ahead))
        while started:
            started.extend(itertools.islice(futures, 1))
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
