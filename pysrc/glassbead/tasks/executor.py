"""Parallel evaluation of a batch, in a process pool, a Dask cluster or the caller's executor."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from glassbead.errors import InputError, WorkerDiedError
from glassbead.tasks.settings import Settings, define_setting

CONNECT_TIMEOUT_SECONDS = 10
POLL_INTERVAL_SECONDS = 0.2
MAX_WINDOWS_WORKERS = 61  # ProcessPoolExecutor raises ValueError above this.
BROKEN_POOL_MESSAGE = (
    "A worker process died. Run with one worker to see whether the function terminates it. From Python, each "
    "worker imports your script: define the function in a file, not in a notebook, and make the call "
    'under if __name__ == "__main__".'
)


@dataclass(frozen=True, kw_only=True)
class WorkerSettings(Settings):
    workers: int = define_setting(
        1, "Workers", "How many processes share the work.", minimum=1, maximum=256, interface="command"
    )
    scheduler: str = define_setting(
        "", "Dask scheduler", "The address of a Dask cluster to share the work with.", interface="command"
    )


class WorkerPool:
    """An ordered parallel `map`. The workers start on the first call, and `close` terminates them.

    It cannot be copied, so it must not be in a task's `state`. With processes, the function and the
    items must be picklable. An `executor` overrides the settings, and is not shut down by `close`.
    `use_threads` suits a function that only waits for a process of its own.
    """

    def __init__(self, settings: WorkerSettings, executor: Any = None, *, use_threads: bool = False) -> None:
        if executor is not None and not hasattr(executor, "submit"):
            raise InputError(f"executor must be a concurrent.futures.Executor; got {executor!r}.")
        if hasattr(executor, "get_executor"):  # A Dask Client's own futures are not concurrent.futures.
            executor = executor.get_executor(pure=False)
        self.settings = settings
        self.executor = executor
        self.is_parallel = executor is not None or settings.workers > 1 or bool(settings.scheduler)
        #: The number of concurrent calls to plan for. An executor or a cluster has no public size,
        #: so unless `workers` is set, this assumes one call per CPU.
        self.parallelism = settings.workers
        if self.is_parallel and settings.workers == 1:
            self.parallelism = os.cpu_count() or 1
        self._use_threads = use_threads
        self._thread_pool: Any = None
        self._process_pool: Any = None
        self._dask_client: Any = None

    def map[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield the results in the order of `items`. Closing the iterator cancels the pending calls."""
        if not self.is_parallel:
            yield from map(function, items)
            return
        from concurrent.futures import BrokenExecutor, wait

        executor = self.executor = self.executor or self._start_executor()
        futures = []
        try:
            futures = self._submit_all(executor, function, items)
            for future in futures:
                while not future.done():  # On some platforms, Ctrl-C cannot interrupt a wait with no timeout.
                    wait([future], timeout=POLL_INTERVAL_SECONDS)
                yield future.result()
        except BrokenExecutor as error:
            raise WorkerDiedError(BROKEN_POOL_MESSAGE) from error
        finally:
            for future in futures:
                future.cancel()

    def close(self) -> None:
        """Kill the processes that this object started, even in mid-call, and disconnect from Dask."""
        if self._process_pool is not None:
            self._process_pool.kill_workers()
            self.executor = self._process_pool = None
        if self._thread_pool is not None:
            self._thread_pool.shutdown(cancel_futures=True)
            self.executor = self._thread_pool = None
        if self._dask_client is not None:
            self._dask_client.close()
            self.executor = self._dask_client = None

    def _submit_all(self, executor: Any, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        try:
            return [executor.submit(function, item) for item in items]
        except (ConnectionError, EOFError) as error:
            if executor is not self._process_pool:
                raise
            # The fork server died while it imported a script that has no main guard.
            raise WorkerDiedError(BROKEN_POOL_MESSAGE) from error

    def _start_executor(self) -> Any:
        if self.settings.scheduler:
            self._dask_client = _connect_to_scheduler(self.settings.scheduler)
            return self._dask_client.get_executor(pure=False)  # With pure=True, Dask caches repeated calls.
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

        if self._use_threads:
            self._thread_pool = ThreadPoolExecutor(self.settings.workers)
            return self._thread_pool
        worker_count = self.settings.workers
        if sys.platform == "win32":
            worker_count = min(worker_count, MAX_WINDOWS_WORKERS)
        self._process_pool = ProcessPoolExecutor(worker_count, initializer=_initialise_worker)
        return self._process_pool


def _initialise_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Every process receives Ctrl-C; only the parent handles it.
    if "numpy.random" in sys.modules:  # Forked workers would otherwise share one random state.
        sys.modules["numpy.random"].seed()


def _connect_to_scheduler(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f'scheduler={address!r} requires Dask. Install it with: pip install "glassbead[dask]"'
        ) from error
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot connect to a Dask scheduler at {address}. Check the address. ({error})"
        ) from error
