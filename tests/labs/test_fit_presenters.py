"""Fit's presenters, driven through a Session: the four stages, pointer events and the user's files."""

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from glassbead.labs.fit import LAB
from glassbead.views import Group, MetricRow, Paragraph


def open_session(csv="", **changes):
    session = Session(LAB)
    session.files = {"file": [File("synthetic.csv", csv.encode())]} if csv else {}
    session.change_settings(changes)
    session.render_frame()
    return session


def run_to_completion(session):
    """Step until done, rendering every 20th frame. Return the parameter values and the loss."""
    player = session.active_player
    while not player.task.done:
        player.step()
        if player.step_count % 20 == 1:
            session.render_frame()
    session.render_frame()
    result = player.task.get_result()
    return [*(parameter["value"] for parameter in result["parameters"]), result["loss"]]


def send_pointer_events(session, figure_id, *events):
    for kind, x, y in events:
        if changes := session.active_player.presenter.handle_event(Event(kind, figure_id, x, y, (0.2, 2))):
            session.change_settings(changes)
        session.render_frame()


def extract_text(views):
    lines = []
    for view in views:
        if isinstance(view, Group):
            lines.append(extract_text(view.views))
        elif isinstance(view, MetricRow):
            lines += [f"{figure.label}: {figure.value}" for figure in view.metrics]
        elif isinstance(view, Paragraph):
            lines.append(view.text)
    return "\n".join(lines)


def get_result_text(session):
    frame = session.active_player.presenter.render_frame()
    return extract_text([*frame.result_views, *frame.detail_views])


def create_linear_csv(row_count, column_count=1):
    x = np.random.default_rng(0).uniform(0, 10, (row_count, column_count + 1)).round(3)
    x[:, -1] = 2 * x[:, :-1].sum(axis=1) + 5 + x[:, -1] / 100
    return "\n".join(
        [",".join([*"abcdef"[:column_count], "y"]), *(",".join(map(str, row)) for row in x.tolist())]
    )


def test_manual_fit_follows_sliders_not_baseline():
    session = open_session()
    assert "Cost: 93" in get_result_text(session)
    session.change_settings({"k": 5, "b": 80})
    assert run_to_completion(session) == pytest.approx([80, 5, 0.5])
    assert "The best of 100 blind guesses" in get_result_text(session)


@pytest.mark.parametrize(
    ("stage", "expected", "expected_height"),
    [("grid", [80, 5, 0.5], 150), ("descent", [84.6, 4.6, 0.3], 149), ("exact", [84.6, 4.6, 0.3], 149)],
)
def test_stage_reaches_expected_solution(stage, expected, expected_height):
    session = open_session(stage=stage)
    assert run_to_completion(session) == pytest.approx(expected)
    assert f"Height at age 14: {expected_height}\n" in get_result_text(session)


@pytest.mark.parametrize("scale", [True, False])
def test_descent_starts_at_clicked_point(scale):
    session = open_session(stage="descent", scale=scale)
    send_pointer_events(session, "map", ("down", 1.5, 140))
    assert session.active_player.running
    assert session.active_player.task.state.search.path[0] == pytest.approx([140, 1.5])


def test_divergence_is_reported():
    session = open_session(stage="descent", rate=1.2)
    assert run_to_completion(session)[-1] == pytest.approx(93)
    assert "rate 1.2 is too high" in get_result_text(session)


def test_points_can_be_added_dragged_and_removed():
    session = open_session(stage="exact")
    send_pointer_events(session, "data", ("down", 14, 120), ("move", 14, 149), ("up", 14, 149))
    assert run_to_completion(session) == pytest.approx([84.6, 4.6, 0.24])
    send_pointer_events(session, "data", ("down", 13.1, 145), ("move", 13, 150), ("up", 13, 143))
    send_pointer_events(session, "data", ("down", 14, 149), ("up", 14, 149))
    assert run_to_completion(session) == pytest.approx([91, 4, 0])
    for age in (10, 11, 12):
        send_pointer_events(session, "data", ("down", age, 91 + 4 * age), ("up", age, 91 + 4 * age))
    assert session.settings.points == ("12 139", "13 143")  # a line needs two points


def test_invalid_points_are_rejected():
    with pytest.raises(InputError, match="pairs of an age and a height"):
        open_session(points=["10 nan", "11 130"])


def test_degree_change_selects_exact_stage():
    session = open_session(degree=3)
    assert session.settings.stage == "exact"
    assert "perfect fit is certain" in get_result_text(session)


@pytest.mark.parametrize("column_count", [1, 3])
def test_exact_result_precedes_descent_demo(column_count):
    session = open_session(create_linear_csv(300, column_count), model="linear")
    presenter = session.active_player.presenter
    first_frame = presenter.render_frame()
    assert "Each extra 1 of a adds 2" in extract_text(
        first_frame.result_views
    ) or "adds 1.99" in extract_text(first_frame.result_views)
    assert session.active_player.running
    session.active_player.step()
    assert presenter.render_frame().main_views[0] is not first_frame.main_views[0]
    run_to_completion(session)
    assert presenter.render_frame().result_views is first_frame.result_views


def test_large_file_factorisation_supports_step_back():
    session = open_session(create_linear_csv(70_000), model="linear")
    assert "only the first 40,960 rows" in get_result_text(session)
    session.active_player.step()
    session.active_player.step_back()
    assert run_to_completion(session)[:2] == pytest.approx([5.05, 2], rel=1e-3)
    assert session.active_player.task.get_result()["rows"] == 70_000
    assert (
        "Showing 1,500 of the 70,000 rows"
        in session.active_player.presenter.render_frame().main_views[0].note
    )


@pytest.mark.parametrize("column_count", [1, 2])
@pytest.mark.parametrize(
    "changes", [{"method": "descent"}, {"method": "grid"}, {"formula": "p*a^q + r"}, {"model": "tree"}]
)
def test_every_mode_renders_and_steps_back(column_count, changes):
    session = open_session(create_linear_csv(60, column_count), **changes)
    player = session.active_player
    for _ in range(4):
        player.step()
    previous_result = repr(player.task.get_result())
    player.step()
    player.step_back()
    assert repr(player.task.get_result()) == previous_result
    run_to_completion(session)
    table = player.task.get_data_table()
    assert table.header[-3:] == ["y", "prediction", "residual"]
    assert np.mean([row[-1] ** 2 for row in table.iterate_rows()]) == pytest.approx(
        player.task.get_result()["loss"]
    )


def test_prediction_form_handles_row_and_second_file():
    session = open_session("x,y\n1,3\n2,5\n3,7\n")
    session.dispatch_event("entry", "predict", (), {"x": "10"})
    assert "Predicted y: 21\n" in get_result_text(session)
    assert "x is outside 1 to 3" in get_result_text(session)
    session.set_files("predict", [File("wrong.csv", b"z\n1\n")])
    assert "no column called 'x'" in get_result_text(session)
    session.set_files("predict", [File("new.csv", b"prediction,X\nold,2.5\n")])
    table = session.active_player.presenter.build_download("predictions.csv")
    assert table.header[:3] == ["prediction", "X", "new prediction"]
    assert list(next(table.iterate_rows())[:3]) == ["old", "2.5", pytest.approx(6)]


def test_score_file_match_prefers_numeric_last_column():
    assert LAB.score_file_match(File("a.csv", create_linear_csv(30).encode())) > 0.8
    assert LAB.score_file_match(File("b.csv", b"x,label\n1,a\n2,b\n3,a\n")) < 0.5


def test_restarting_one_stage_preserves_the_others():
    session = open_session(stage="grid")
    expected = run_to_completion(session)
    session.change_settings({"stage": "exact"})
    session.change_settings({"degree": 2})
    session.restart_task()
    session.change_settings({"stage": "grid"})
    assert session.active_player.task.done
    assert run_to_completion(session) == expected


def test_line_and_points_carry_over_to_an_open_stage():
    session = open_session(stage="descent", scale=False)
    session.active_player.step()
    session.change_settings({"stage": "guess"})
    session.change_settings({"k": 5, "b": 80})
    session.change_settings({"stage": "descent"})
    assert session.active_player.task.state.search.path == [pytest.approx([80, 5])]
    session.change_settings({"stage": "guess"})
    session.change_settings({"points": ["10 130", "12 140"]})
    session.change_settings({"stage": "descent"})
    assert session.active_player.task.dataset.row_count == 2
    assert not session.active_player.running
