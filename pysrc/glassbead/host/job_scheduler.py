"""Moves the work of a long, unthrottled run to the page's pool of workers (web/worker-pool.js)."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

from glassbead.host.playback import Player

#: Starting a worker takes a few seconds and about 100 MB, so a shorter run does not start the pool.
MIN_RUN_SECONDS = 2.0
MIN_REMAINING_SECONDS = 4.0


class JobScheduler:
    """Hands out a task's jobs, one batch at a time, and applies their results.

    Attributes:
        worker_count: The number of workers that are ready; 0 while there is no pool.
        needs_pool: Whether the current run would gain from a pool.
    """

    def __init__(self) -> None:
        self.worker_count = 0
        self.needs_pool = False
        self._unsent_jobs: list[bytes] = []
        self._batch_origin: tuple[Any, ...] | None = None
        self._run_start: tuple[Player, float, float] | None = None

    def offload_step(self, player: Player) -> bool:
        """Return whether the pool is doing the next step of a running `player`, which must then wait."""
        if self._batch_origin is not None:
            return self._is_batch_current(player)
        if player.step_rate is not None or not player.task.supports_jobs:
            return False
        if not self.worker_count:
            self.needs_pool = self._is_long_run(player)
            return False
        import pickle

        self._unsent_jobs = [pickle.dumps(job) for job in player.task.create_jobs(self.worker_count)]
        if self._unsent_jobs:
            self._batch_origin = _get_origin(player)
        return bool(self._unsent_jobs)

    def take_jobs(self) -> list[bytes]:
        jobs, self._unsent_jobs = self._unsent_jobs, []
        return jobs

    def apply_results(self, player: Player | None, results: Sequence[bytes]) -> bool:
        """Apply a batch's results, unless it failed or the task has changed since. Return whether it did."""
        import pickle

        is_current = bool(player and results and player.running and self._is_batch_current(player))
        self._batch_origin = None
        if player and is_current:
            player.apply_job_results([pickle.loads(result) for result in results])
        return is_current

    def reset_timer(self) -> None:
        self._run_start, self.needs_pool = None, False

    def _is_batch_current(self, player: Player) -> bool:
        *objects, step_count = _get_origin(player)
        *batch_objects, batch_step_count = self._batch_origin or [None]
        return step_count == batch_step_count and list(map(id, objects)) == list(map(id, batch_objects))

    def _is_long_run(self, player: Player) -> bool:
        progress, now = player.task.get_progress() or 0.0, perf_counter()
        if self._run_start is None or self._run_start[0] is not player:
            self._run_start = player, now, progress
        _, start_time, start_progress = self._run_start
        elapsed_seconds = now - start_time
        remaining_seconds = elapsed_seconds * (1 - progress) / max(progress - start_progress, 1e-9)
        return elapsed_seconds > MIN_RUN_SECONDS and remaining_seconds > MIN_REMAINING_SECONDS


def run_job(job: bytes) -> bytes:
    """Run a job in a worker of the pool. The bytes come from this page's own Python, never from a file."""
    import pickle

    return pickle.dumps(pickle.loads(job)())


def _get_origin(player: Player) -> tuple[Any, ...]:
    """Return everything that a batch of jobs depends on."""
    task = player.task
    return player, task, task.state, task.settings, task.inputs, player.step_count
