"""Optimise's presenters and tabs, without a browser."""

import math
import pickle
from copy import deepcopy
from pathlib import Path

import pytest

from glassbead.host.session import Session
from glassbead.labs.base import Event
from glassbead.labs.optimise import LAB
from glassbead.labs.tabs import TabSet
from glassbead.serialization.archive import unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise.examples import EXAMPLE_SOURCES
from glassbead.tasks.optimise.settings import STAGE_LABELS
from glassbead.views.layout import FrameEncoder
from tests.optimise_support import SHOT_SOURCE, run_until_done

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "samples"


def make_settings(**changes):
    return LAB.resolve_settings(LAB.settings_class(), changes)


def open_tab(**changes):
    return TabSet(LAB).activate(make_settings(**changes), TaskInputs())


def test_step_after_step_back_does_not_repeat_evaluation():
    presenter = open_tab(code=SHOT_SOURCE)
    task = presenter.task
    for _ in range(5):
        task.step()
    earlier_state, earlier_result = deepcopy(task.state), task.get_result()
    task.step()
    output = presenter.output_tail.text
    task.state = earlier_state
    assert repr(task.get_result()) == repr(earlier_result)
    task.step()
    assert presenter.output_tail.text == output
    assert output.count("trying") == 6


def test_search_survives_reload_in_other_tab_and_resumes_with_larger_budget():
    session = Session(LAB)
    session.change_settings({"code": SHOT_SOURCE, "budget": 40, "method": "swarm"})
    initial_rows = list(run_until_done(session.active_player.task).get_data_table().iterate_rows())
    session.change_settings({"stage": "aim"})
    reloaded_session = Session(LAB)
    reloaded_session.settings = session.settings
    reloaded_session.restore_progress(session.create_checkpoint(), 0, False)
    reloaded_session.change_settings({"stage": "own"})
    reloaded_session.change_settings({"budget": 200})
    assert reloaded_session.active_player.task.trial_count == len(initial_rows)
    final_rows = list(run_until_done(reloaded_session.active_player.task).get_data_table().iterate_rows())
    assert final_rows[: len(initial_rows)] == initial_rows
    assert 190 < len(final_rows) <= 200


def test_restarting_cannon_tab_preserves_user_function_tab():
    tabs, inputs = TabSet(LAB), TaskInputs()
    settings = make_settings(code=SHOT_SOURCE, budget=20)
    task = run_until_done(tabs.activate(settings, inputs).task)
    tabs.activate(LAB.resolve_settings(settings, {"stage": "wall"}), inputs, restart=True)
    assert tabs.activate(settings, inputs).task is task
    assert task.done


def test_v1_checkpoint_loads_into_user_function_tab_while_cannon_is_active():
    tabs, inputs = TabSet(LAB), TaskInputs()
    cannon_settings = make_settings(code=SHOT_SOURCE, stage="aim")
    tabs.load_checkpoint(
        unpack_archive((SAMPLE_DIRECTORY / "optimise-run-v1.npz").read_bytes()), cannon_settings
    )
    tabs.activate(cannon_settings, inputs)
    assert tabs.activate(make_settings(code=SHOT_SOURCE), inputs).task.trial_count == 9


@pytest.mark.parametrize("method", ["auto", "race"])
@pytest.mark.parametrize(
    "changes",
    [*({"stage": stage} for stage in STAGE_LABELS), *({"code": code} for code in EXAMPLE_SOURCES.values())],
    ids=[*STAGE_LABELS, *EXAMPLE_SOURCES],
)
def test_stages_and_examples_render_throughout_search(changes, method):
    presenter = open_tab(**changes, method=method, budget=120)
    task = presenter.task
    while not task.done:
        if task.trial_count in (0, 1, 2, 3, 50):
            assert FrameEncoder().create_patch(presenter.render_frame())
        task.step()
    assert FrameEncoder().create_patch(presenter.render_frame())
    assert math.isfinite(task.get_result()["cost"])
    assert pickle.dumps((presenter.build_report(), task.get_model()))


def test_drag_rounds_and_clamps_target_distance():
    assert open_tab().handle_event(Event("move", "field", 41.3, 5)) == {"distance": 41.5}
    assert open_tab().handle_event(Event("down", "field", 500, 5)) == {"distance": 95}


def test_distance_change_restarts_cannon_with_preview_shots():
    tabs, inputs = TabSet(LAB), TaskInputs()
    assert tabs.activate(make_settings(stage="wind"), inputs).task.trial_count == 1
    task = tabs.activate(make_settings(stage="wind", distance=50), inputs).task
    assert (task.trial_count, task.settings.distance) == (20, 50)
