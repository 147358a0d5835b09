"""The tabs of the Tetris lab, through the page's session."""

from pathlib import Path

import numpy as np
import pytest

import glassbead
from bench.results_store import load_results
from glassbead.engines.tetris.features import FEATURES
from glassbead.engines.tetris.presets import PRESETS
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.tetris import LAB
from glassbead.labs.tetris.bot_estimates import ESTIMATED_LINES
from glassbead.views.marks import Rectangles, Segments

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"
FAST_TUNING = {"budget": 12_000, "generations": 3, "population": 20, "practice_height": 6}


def create_session(**changes):
    session = Session(LAB)
    session.change_settings(changes)
    return session


def reload_session(session):
    reloaded = Session(LAB)
    reloaded.settings, reloaded.files = session.settings, session.files
    reloaded.restore_progress(session.create_checkpoint(), 0, False)
    return reloaded


def send_event(session, kind, name, **values):
    """Send an event, lay out the next frame, and return that frame's views."""
    session.dispatch_event(kind, name, (), values)
    session.render_frame()
    return session.active_player.presenter.render_frame()


def run_to_completion(session):
    task = session.active_player.task
    while not task.done:
        task.step()
    return task


def test_playback_matches_simulation():
    task = create_session(weights="simple").active_player.task
    while not task.state.completed_game_count:
        task.step()
    assert task.state.recent_line_counts == glassbead.tetris("play", weights="simple", games=1).lines


def test_score_terms_and_highlights_match_feature_values():
    session = create_session()
    session.change_settings({"features": list(FEATURES), "weight": ["holes=5"]})
    scores = session.active_player.task.state.move_scores.scores
    for index, name in enumerate(FEATURES):
        board, explanation = send_event(session, "point", f"feature:{name}").main_views
        bars = explanation.views[0]
        terms = [[float(factor) for factor in text.split("×")] for text in bars.value_labels]
        assert sum(weight * value for weight, value in terms) == pytest.approx(scores.max())
        assert sum(bars.values) == pytest.approx(np.ptp(np.sort(scores)[-2:]))
        if name in ("summed_height", "holes", "overhang", "transitions", "row_transitions"):
            marks = [
                mark
                for mark in board.marks
                if mark.colour == "pink" and isinstance(mark, Rectangles | Segments)
            ]
            assert 0 < sum(len(mark.x0) for mark in marks) == terms[index][1]


def test_feature_editor_updates_bot_without_restarting_game():
    session = create_session(weights="simple")
    task = session.active_player.task
    turn = task.state.game.turn
    send_event(session, "action", "switch:holes")
    send_event(session, "entry", "weights", Holes="−7.5", Bends="-")
    send_event(session, "action", "switch:lines")
    assert session.active_player.task is task
    assert task.get_model().weights == {"summed_height": -3, "bends": -1, "holes": -7.5}
    assert task.state.game.turn == turn
    send_event(session, "action", "rung:1")
    assert list(task.get_model().weights) == ["lines", "greatest_height"]
    send_event(session, "action", "bot:dt10")
    assert len(session.active_player.task.get_model().weights) == 9


def test_following_hints_reproduces_bot_game():
    session = create_session(mode="yourself")
    state = session.active_player.task.state
    for _ in range(12):
        words = send_event(session, "press", "h").result_views[1].text.split()
        column, rotation = int(words[-4]), int(words[-2])
        for key in ["ArrowUp"] * rotation + ["ArrowLeft"] * 9 + ["ArrowRight"] * (column - 1) + ["ArrowDown"]:
            session.dispatch_event("press", key, (), {})
    assert state.user_game.grid == state.bot_game.grid
    assert state.matching_move_count == 12


def test_versus_game_ends_without_input():
    session = create_session(mode="yourself", height=6)
    run_to_completion(session)
    assert "Game over" in session.active_player.presenter.build_report()[1].text


def test_tuning_survives_tab_switch_and_reload():
    session = create_session(mode="tune", **FAST_TUNING)
    weights = run_to_completion(session).get_result()["weights"]
    assert weights == glassbead.tetris("tune", **FAST_TUNING).weights
    send_event(session, "action", "play")
    assert session.active_player.task.get_model().weights == weights
    session = reload_session(session)
    session.change_settings({"mode": "tune"})
    assert session.active_player.task.done


@pytest.mark.parametrize("reload", [False, True])
@pytest.mark.parametrize(
    "change_bot",
    [
        pytest.param(lambda session: session.restart_task(), id="reset"),
        pytest.param(lambda session: session.change_settings({"weights": "simple"}), id="preset"),
        pytest.param(lambda session: session.change_settings({"height": 6}), id="height"),
        pytest.param(lambda session: send_event(session, "action", "rung:1"), id="incremental_bot"),
        pytest.param(
            lambda session: session.set_files("file", [File("bot.json", b'{"holes": -4}')]), id="file"
        ),
    ],
)
def test_tuning_survives_change_in_other_tab(change_bot, reload):
    session = create_session(mode="tune", **FAST_TUNING)
    expected = run_to_completion(session).get_result()["weights"]
    session.change_settings({"mode": "play"})
    change_bot(session)
    if reload:
        session = reload_session(session)
    session.change_settings({"mode": "tune"})
    assert session.active_player.task.done
    assert session.active_player.task.get_model().weights == expected


def test_feature_toggle_and_budget_restart_tuning():
    session = create_session(mode="tune", weights="simple", **FAST_TUNING)
    run_to_completion(session)
    send_event(session, "action", "switch:holes")
    assert session.active_player.running
    assert list(run_to_completion(session).get_model().weights) == [
        "lines",
        "summed_height",
        "bends",
        "holes",
    ]
    session.change_settings({"budget": 2000})
    assert not session.active_player.task.done


def test_evaluation_continues_after_budget_change_and_restarts_after_bot_change():
    session = create_session(mode="rate", weights="dt10", height=4, budget=200_000)
    session.active_player.step()
    session.change_settings({"budget": 300_000})
    assert session.active_player.task.state.step_count == 1
    send_event(session, "action", "switch:holes")
    assert session.active_player.task.state.step_count == 0
    session.active_player.step()
    session.change_settings({"height": 5})
    assert session.active_player.task.state.step_count == 0


@pytest.mark.parametrize("mode", ["play", "yourself", "rate", "tune"])
def test_page_ignores_code_file(mode):
    session = create_session(mode=mode, height=4)
    session.set_files("code", [File("feature.py", b"raise RuntimeError")])
    assert session.active_player.task.custom_feature is None


def test_released_tab_checkpoint_loads():
    session = Session(LAB)
    session.restore_progress((SAMPLE_DIRECTORY / "tetris-tabs-v1.npz").read_bytes(), 0, False)
    assert session.active_player.task.get_result()["pieces"] == 77
    session.change_settings({"mode": "yourself"})
    assert session.active_player.task.get_result()["pieces"] == 2


def test_table_of_bots_matches_benchmark_results():
    rows = load_results("tetris.studies")[: len(PRESETS)]
    assert {row.description.split("`")[1]: row.value for row in rows} == ESTIMATED_LINES
    assert ESTIMATED_LINES.keys() == PRESETS.keys()
