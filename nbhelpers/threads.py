"""Parallel map. NumPy, SciPy and Arrow release the GIL, so threads use all cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import pyarrow as pa
lazy from threadpoolctl import threadpool_limits

MEMORY_POOL = pa.system_memory_pool()  # shared with NumPy; Arrow's own pool retains freed memory

_workers_lock, _blas_lock = threading.Lock(), threading.RLock()


def map_in_threads(
    function: Callable, items: Sequence, on_progress: Callable[[int], object] = lambda _: None
) -> list:
    """Return `function(item)` for each item, in order. A nested call stays in its own thread.

    The calling thread takes items too: while it only waits, the scheduler tends to run short tasks
    on one core. After each of its items it calls `on_progress` with the count of new results.
    """
    results: dict[int, object] = {}
    pending, reported_count = threading.serialize_iterator(enumerate(items)), 0

    def process_items(is_caller: bool) -> None:
        nonlocal reported_count
        try:
            for index, item in pending:
                results[index] = function(item)
                if is_caller:
                    on_progress(new_count := len(results) - reported_count)
                    reported_count += new_count
        finally:
            deque(pending, 0)  # after an error or an interrupt, no thread starts another item

    worker_count = min(len(items), pa.cpu_count()) - 1
    if worker_count > 0 and _workers_lock.acquire(blocking=False):
        try:
            executor = _get_executor(os.getpid(), pa.cpu_count())
            workers = [executor.submit(process_items, False) for _ in range(worker_count)]
            process_items(True)
            for worker in workers:
                worker.result()
        finally:
            _workers_lock.release()
    else:
        process_items(True)
    on_progress(len(items) - reported_count)
    return [results.pop(index) for index in range(len(items))]


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Keep dense algebra from starting threads inside each of ours. The limit is process-wide."""
    with _blas_lock, threadpool_limits(1, "blas"):
        yield


@cache
def _get_executor(process_id: int, thread_count: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child does not inherit the threads."""
    return ThreadPoolExecutor(thread_count, "nbhelpers")
