"""Working through a long list on every core, in order and in bounded memory."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = min(8, os.cpu_count() or 1)


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    return in_pool(ThreadPoolExecutor(WORKERS), work, items, 4 * WORKERS)


def in_pool(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """Unlike `Executor.map`, this starts only so many items ahead. It closes the pool."""
    futures = (pool.submit(work, item) for item in items)
    try:
        started = deque(itertools.islice(futures, ahead))
        while started:
            started.extend(itertools.islice(futures, 1))
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
