"""The pool of workers, simulated by running each pickled job in this process."""

import pytest

from glassbead import labs
from glassbead.host.job_scheduler import JobScheduler, run_job
from glassbead.host.playback import FULL_SPEED
from glassbead.host.session import Session
from glassbead.views.json_values import to_json_value

RATING = {"mode": "rate", "weights": "dt20", "height": 5, "budget": 210_000}
TUNING = {"mode": "tune", "budget": 40_000, "generations": 3, "population": 10, "practice_height": 6}


def start_player(lab_name, changes):
    session = Session(labs.load_lab(lab_name))
    session.speed = FULL_SPEED
    session.change_settings(changes)
    session.active_player.play()
    return session.active_player


def create_scheduler(worker_count):
    scheduler = JobScheduler()
    scheduler.worker_count = worker_count
    return scheduler


def run_with_pool(player, worker_count):
    """Return the result and the number of batches."""
    scheduler, batch_count = create_scheduler(worker_count), 0
    for _ in range(3):
        player.task.step()
    while player.running:
        if scheduler.offload_step(player):
            batch_count += scheduler.apply_results(player, [run_job(job) for job in scheduler.take_jobs()])
        else:
            player.run_time_slice()
    return to_json_value(player.task.get_result()), batch_count


@pytest.mark.parametrize(("lab_name", "changes"), [("tetris", RATING), ("tetris", TUNING)])
def test_result_is_independent_of_pool_size(lab_name, changes):
    expected, _ = run_with_pool(start_player(lab_name, changes), 0)
    result, batch_count = run_with_pool(start_player(lab_name, changes), 3)
    assert result == expected and batch_count > 0


def test_results_are_dropped_after_a_step_and_a_batch_can_be_undone():
    player, scheduler = start_player("tetris", TUNING), create_scheduler(2)
    assert scheduler.offload_step(player)
    stale_results = [run_job(job) for job in scheduler.take_jobs()]
    player.step()
    player.play()
    assert not scheduler.apply_results(player, stale_results)
    piece_count = player.task.state.piece_count
    assert scheduler.offload_step(player)
    assert scheduler.apply_results(player, [run_job(job) for job in scheduler.take_jobs()])
    assert player.task.state.piece_count > piece_count
    player.step_back()
    assert player.task.state.piece_count == piece_count
