"""Run, Pause, Step and Step back, for any task."""

from collections.abc import Sequence
from copy import deepcopy
from time import perf_counter
from typing import Any, NamedTuple

from glassbead.labs.base import Presenter
from glassbead.tasks.base import Task

TIME_SLICE_SECONDS = 0.012  # of stepping between checks for requests
MAX_LAG_SECONDS = 0.1  # A throttled task that is further behind does not catch up.
#: The step rate, before `speed` is applied, of an unthrottled presenter at a speed below 1.
FALLBACK_STEPS_PER_SECOND = 20.0
FULL_SPEED = 0.0
MIN_SNAPSHOT_COUNT, MAX_SNAPSHOT_COUNT = 4, 100
#: The limit on the summed copy time of the snapshots in the history, which also bounds their memory.
MAX_TOTAL_COPY_SECONDS = 0.06
MIN_SNAPSHOT_INTERVAL_SECONDS = 0.1
SNAPSHOT_INTERVAL_FACTOR = 40  # times the copy time of the last snapshot


class StateSnapshot(NamedTuple):
    step_count: int
    state: Any
    copy_seconds: float


class Player:
    """Steps a presenter's task at the selected speed, and keeps snapshots of its state for Step back."""

    def __init__(self, presenter: Presenter[Any], speed: float = 1.0) -> None:
        self.presenter = presenter
        self.speed = speed
        self.step_count = 0
        self.running = False
        #: Whether to ignore `speed` until the next pause.
        self.unthrottled = False
        self._history: list[StateSnapshot] = []
        self._next_snapshot_time = 0.0
        self._next_step_time = 0.0

    @property
    def task(self) -> Task[Any]:
        task: Task[Any] = self.presenter.task
        return task

    @property
    def step_rate(self) -> float | None:
        """The target steps per second, or None for as many as possible."""
        base_rate = self.presenter.steps_per_second
        if self.unthrottled or self.speed == FULL_SPEED or (base_rate is None and self.speed >= 1):
            return None
        return (base_rate or FALLBACK_STEPS_PER_SECOND) * self.speed

    @property
    def can_step_back(self) -> bool:
        return bool(self._history) and self._history[0].step_count < self.step_count

    def play(self) -> None:
        if not self.running:
            self._next_step_time = perf_counter()
        self.running = not self.task.done

    def pause(self) -> None:
        self.running = self.unthrottled = False

    def run_time_slice(self) -> float:
        """Take the steps that are due, for at most one time slice. Return the seconds until the next."""
        now = perf_counter()
        deadline = now + TIME_SLICE_SECONDS
        self._next_step_time = max(self._next_step_time, now - MAX_LAG_SECONDS)
        while not self.task.done and now < deadline:
            step_rate = self.step_rate
            if step_rate is not None and now < self._next_step_time:
                break
            needs_every_snapshot = step_rate is not None and not self.task.deterministic
            self._step_task(save_snapshot=needs_every_snapshot or now >= self._next_snapshot_time)
            self._next_step_time = now if step_rate is None else self._next_step_time + 1 / step_rate
            now = perf_counter()
        if self.task.done:
            self.pause()
        return 0.0 if self.step_rate is None else max(0.0, self._next_step_time - now)

    def step(self) -> None:
        self.pause()
        if not self.task.done:
            self._step_task(save_snapshot=True)

    def apply_job_results(self, results: Sequence[Any]) -> None:
        """Count a batch of jobs as one step. It cannot be replayed, so it always has a snapshot."""
        self._step_task(save_snapshot=True, job_results=results)
        self._next_snapshot_time = 0.0
        if self.task.done:
            self.pause()

    def step_back(self) -> None:
        """Restore the latest earlier snapshot, and replay up to the previous step."""
        self.pause()
        if not self.can_step_back:
            return
        target_step_count = self.step_count - 1
        self._history = [snapshot for snapshot in self._history if snapshot.step_count <= target_step_count]
        self.step_count = self._history[-1].step_count
        self.task.state = deepcopy(self._history[-1].state)
        while self.task.deterministic and self.step_count < target_step_count and not self.task.done:
            self._step_task(save_snapshot=False)

    def replay_steps(self, step_count: int, timeout_seconds: float) -> None:
        """Step until `step_count` steps have been taken in all, or until `timeout_seconds` have passed."""
        deadline = perf_counter() + timeout_seconds
        while self.step_count < step_count and not self.task.done and (now := perf_counter()) < deadline:
            self._step_task(save_snapshot=now >= self._next_snapshot_time)

    def clear_history(self) -> None:
        """Discard the snapshots, after a change that would make a replay differ from the original steps."""
        self._history.clear()
        self._next_snapshot_time = 0.0

    def _step_task(self, save_snapshot: bool, job_results: Sequence[Any] = ()) -> None:
        if save_snapshot and not (self._history and self._history[-1].step_count == self.step_count):
            self._save_snapshot()
        if job_results:
            self.task.apply_job_results(job_results)
        else:
            self.task.step()
        self.step_count += 1

    def _save_snapshot(self) -> None:
        start_time = perf_counter()
        state = deepcopy(self.task.state)
        copy_seconds = perf_counter() - start_time
        self._history.append(StateSnapshot(self.step_count, state, copy_seconds))
        interval = max(MIN_SNAPSHOT_INTERVAL_SECONDS, SNAPSHOT_INTERVAL_FACTOR * copy_seconds)
        self._next_snapshot_time = start_time + interval
        while self._is_history_full():
            del self._history[0]

    def _is_history_full(self) -> bool:
        if len(self._history) <= MIN_SNAPSHOT_COUNT:
            return False
        total_copy_seconds = sum(snapshot.copy_seconds for snapshot in self._history)
        return len(self._history) > MAX_SNAPSHOT_COUNT or total_copy_seconds > MAX_TOTAL_COPY_SECONDS
