from copy import deepcopy

import pytest

from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from glassbead.labs.maze import LAB
from glassbead.tasks.maze.examples import EXAMPLES
from glassbead.views import BarList, Scene


def open_session(**changes):
    session = Session(LAB)
    session.change_settings(changes)
    return session


def drag_pointer(session, *positions):
    """Send one stroke through the (row, column) `positions`, and return the resulting layout."""
    for index, (row, column) in enumerate(positions):
        event = Event("move" if index else "down", "q", column + 0.5, row + 0.5)
        if changes := session.active_player.presenter.handle_event(event):
            session.change_settings(changes)
    session.active_player.presenter.handle_event(Event("up", "q"))
    return session.active_player.task.maze.layout


def count_main_views(session, view_class):
    return sum(
        isinstance(view, view_class) for view in session.active_player.presenter.render_frame().main_views
    )


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("method", ["all", "bfs", "value", "q"])
def test_first_and_last_frames_render(example, method):
    session = open_session(example=example, method=method, walks=200)
    task = session.active_player.task
    assert session.render_frame()
    session.active_player.presenter.handle_event(Event("action", "hurry"))
    while not task.done:
        task.step()
    assert session.render_frame()
    assert count_main_views(session, Scene) == (3 if method == "all" else 1)
    table = task.get_data_table()
    assert {len(row) for row in table.iterate_rows()} == {len(table.header)}


def test_step_is_one_update_and_replays_from_copied_state():
    task = open_session().active_player.task
    initial_state = deepcopy(task.state)
    task.step()
    expected_update = task.state.solvers["q"].last_update
    assert task.state.solvers["q"].step_count == initial_state.solvers["q"].step_count + 1
    task.state = initial_state
    task.step()
    assert task.state.solvers["q"].last_update == expected_update


def test_brush_strokes_edit_layout():
    session = open_session()
    session.set_files("file", [File("room.txt", b"S...\n....\n...G")])
    assert drag_pointer(session, (0, 2), (2, 2)) == ("S.#.", "..#.", "..#G")
    assert session.active_player.task.get_result()["reachable"] is False
    assert drag_pointer(session, (1, 2)) == ("S.#.", "....", "..#G")
    assert drag_pointer(session, (0, 0), (9, 9)) == ("S.#.", "....", "..#G")
    session.change_settings({"brush": "start"})
    assert drag_pointer(session, (2, 0), (2, 3)) == ("..#.", "....", "S.#G")
    assert session.active_player.presenter.build_download("maze.txt") == b"..#.\n....\nS.#G\n"
    session.change_settings({"brush": "inspect"})
    drag_pointer(session, (1, 1))
    assert count_main_views(session, BarList) == 2


def test_score_file_match_accepts_only_mazes():
    contents = [b"S.#\r\n..G\r\n", b"size,group\n1,2\n", b"So it goes. Good."]
    assert [LAB.score_file_match(File("a.txt", content)) for content in contents] == [1, 0, 0]
