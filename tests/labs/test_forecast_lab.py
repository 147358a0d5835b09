import numpy as np
import pytest

import glassbead
from glassbead import labs
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from tests.forecast_support import DAYS, MONTHS, create_csv, create_shops_csv, create_values

MONTHLY_CSV = create_csv("month,sold", MONTHS, create_values(48))


def open_session(content, **changes):
    session = Session(labs.load_lab("forecast"))
    session.set_files("file", [File("data.csv", content)])
    session.change_settings(changes)
    return session


def render_text(session):
    session.layout.clear_cache()
    return str(session.render_frame())


def test_dragging_today_forecasts_from_the_past_alone():
    session = open_session(MONTHLY_CSV)
    task = session.player.task
    x = float(MONTHS[35].astype("M8[D]").astype(int))
    session.change_settings(session.player.presenter.handle_event(Event("down", "forecast", x)))
    past = glassbead.forecast(create_csv("month,sold", MONTHS[:36], create_values(48)[:36]))
    assert task.compute_rewound_forecast(0).forecast.value.tolist() == [row["value"] for row in past.forecast]
    assert "From 12 months ago" in render_text(session)
    assert task.get_result() == glassbead.forecast(MONTHLY_CSV).to_dict()


def test_manual_weight_raises_the_cost_and_can_be_reset():
    session = open_session(MONTHLY_CSV)
    session.change_settings(session.player.presenter.handle_event(Event("move", "alpha", 1.4)))
    experiment = session.player.task.get_experiment(0)
    assert experiment.evaluate(experiment.resolve_fractions(session.settings)).loss > experiment.best_fit.loss
    assert "Level weight: 1.00" in render_text(session)
    session.change_settings({"alpha": ""})
    assert "The search found these weights" in render_text(session)


@pytest.mark.parametrize(
    "content", [b"sold\n3\n9", b"sold\n" + b"0\n" * 20, MONTHLY_CSV], ids=["short", "zeros", "monthly"]
)
def test_every_step_renders_with_extreme_settings(content):
    session = open_session(content, rewind=999, horizon=1)
    frames = {render_text(session)}
    while not session.player.task.done:
        session.player.step()
        frames.add(render_text(session))
    assert len(frames) == session.player.step_count + 1


def test_selected_series_and_progress_survive_a_reload():
    session = open_session(create_shops_csv(), by="shop", series="south")
    for _ in range(5):
        session.player.step()
    restored = open_session(create_shops_csv(), by="shop", series="south")
    restored.close()
    restored.restore_progress(session.create_checkpoint(), 5, False)
    assert render_text(restored) == render_text(session)
    assert "sold, south" in render_text(restored)


@pytest.mark.parametrize(
    ("content", "expected_lab"),
    [
        (MONTHLY_CSV, "forecast"),
        (create_shops_csv(), "forecast"),
        (create_csv("date,sold", DAYS, np.arange(140) % 3), "forecast"),
        (create_csv("date,amount", DAYS.repeat(3), create_values(420)), "forecast"),
        (create_csv("week,height", range(40), create_values(40)), "fit"),
        (create_csv("date,area,price", DAYS.repeat(3), create_values(420, 5), create_values(420)), "fit"),
        (create_csv("year,price", np.arange(2000, 2020).repeat(7), create_values(140)), "fit"),
        (create_csv("date,load,state", DAYS, create_values(140), ["ok", "down"] * 70), "classify"),
    ],
    ids=["monthly", "shops", "counts", "transactions", "no dates", "houses", "cars", "labels"],
)
def test_home_page_routes_only_time_series_here(content, expected_lab):
    file = File("data.csv", content)
    assert (
        max(["fit", "classify", "forecast"], key=lambda name: labs.load_lab(name).score_file_match(file))
        == expected_lab
    )


def test_fit_points_here_only_if_its_inputs_are_time():
    assert "Forecast" in str(glassbead.fit(MONTHLY_CSV))
    assert "Forecast" not in str(glassbead.fit(create_csv("age,height", range(40), create_values(40))))
