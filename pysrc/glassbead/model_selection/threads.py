"""Threads for folds and candidate models. The kernels and numpy release the GIL."""

import os
import sys
from collections.abc import Callable, Sequence

MIN_PARALLEL_CELLS = 20_000  # a smaller table spends its time in Python, where threads only contend
TIME_SLICE_SECONDS = 0.2  # how long the threads run before the task can report progress or stop


def get_thread_count(requested_count: int | None, cell_count: int) -> int:
    """Return `requested_count`; or, for None, the number of cores if the table is large enough to gain."""
    if sys.platform == "emscripten":
        return 1
    return requested_count or ((os.process_cpu_count() or 1) if cell_count >= MIN_PARALLEL_CELLS else 1)


def map_on_threads[T, R](function: Callable[[T], R], items: Sequence[T], thread_count: int) -> list[R]:
    """Return the results in the order of `items`. No thread outlives the call."""
    if min(thread_count, len(items)) <= 1:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(thread_count) as executor:
        return list(executor.map(function, items))
