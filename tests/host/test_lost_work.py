"""The worker keeps each tab's result, drops outdated settings, and keeps typed data out of links."""

import json

import numpy as np
import pytest

from glassbead import labs
from glassbead.host.form import describe_control, get_changed_settings, get_page_controls
from glassbead.host.links import write_query
from glassbead.inputs.file import File
from glassbead.models.base import load_model
from tests.host.test_dispatcher import HostClient

QUICK_TUNING = {
    "mode": "tune",
    "budget": "2000",
    "generations": "2",
    "population": "10",
    "practice_height": "5",
}


def open_client(lab_name, changes):
    client = HostClient(lab_name)
    client.run_request("open", changes=changes)
    return client


def finish_task(client):
    task = client.host.active_session.active_player.task
    while not task.done:
        task.step()
    client.run_request("pause")
    return task.get_result()


def change_settings(client, **changes):
    return json.loads(client.run_request("change_settings", changes=changes)["form"])


def test_raising_most_episodes_continues_the_training():
    client = open_client("lander", {"mode": "train", "most_episodes": "2"})
    finish_task(client)
    change_settings(client, most_episodes="4")
    player = client.host.active_session.active_player
    assert (player.running, player.task.get_result()["episodes"]) == (True, 2)
    assert finish_task(client) == finish_task(open_client("lander", {"mode": "train", "most_episodes": "4"}))


def test_watch_tab_plays_names_and_exports_the_tuned_bot():
    client = open_client("tetris", QUICK_TUNING)
    tuning_result = finish_task(client)
    assert change_settings(client, mode="play")["override_labels"] == {"weights": "Your own bot"}
    assert load_model(client.download_item("model")).weights == pytest.approx(tuning_result["weights"])
    assert change_settings(client, weights="glassbead")["override_labels"] == {}
    change_settings(client, weights="simple")
    client.run_request("reset")
    change_settings(client, mode="tune")
    assert client.host.active_session.active_player.task.get_result() == tuning_result
    assert change_settings(client, mode="play")["override_labels"] == {}


def test_stroke_follows_the_moves_that_were_merged():
    client = open_client("classify", {"example": "spirals"})
    views = map(json.loads, client.part_json.values())
    figure = next(view for view in views if isinstance(view, dict) and view.get("touch") == "drag")
    point_counts = []
    for skipped_positions in ([], [[3000, 500, 9, 9], [3000, 1500, 9, 9]]):
        change_settings(client, brush="0", points="")
        client.run_request("event", kind="down", name=figure["id"], position=[500, 500, 9, 9])
        end = {"name": figure["id"], "position": [500, 1500, 9, 9]}
        client.run_request("event", kind="move", skipped_positions=skipped_positions, **end)
        client.run_request("event", kind="up", **end)
        point_counts.append(len(client.host.active_session.settings.points))
    assert point_counts[1] > point_counts[0] > 0


@pytest.mark.parametrize("changes", [{"sheet": "Second"}, {"header_row": 2}])
def test_other_columns_reset_the_selected_columns(changes):
    lab = labs.load_lab("fit")
    settings = lab.resolve_settings(
        lab.settings_class().with_changes({"y": "a", "x": ["b"], "seed": 3}), changes
    )
    assert (settings.y, settings.x, settings.seed) == ("", (), 3)


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_settings_of_an_example_are_not_carried_to_a_file(lab_name):
    lab = labs.load_lab(lab_name)
    controls = get_page_controls(lab.settings_class)
    for example_name in controls["example"].choices if "example" in controls and lab.derive_settings else ():
        if "file" in controls["example"].when:
            settings = lab.resolve_settings(lab.settings_class(), {"example": example_name})
            for name in get_changed_settings(settings):
                assert describe_control(controls[name])["file_specific"], name


def test_link_omits_typed_data_and_an_example_that_a_file_replaces():
    lab = labs.load_lab("chance")
    for changes in ({"weights": ["secret=1"]}, {"observed": ["secret b"], "chain": True, "start": "secret"}):
        settings = lab.settings_class().with_changes(changes)
        assert "secret" not in write_query(lab, settings, {})
        assert "secret" in write_query(lab, settings, {}, include_user_input=True)
    settings = lab.settings_class().with_changes({"example": "weather", "seed": 2})
    assert write_query(lab, settings, {"file": [File("a.csv", b"a")]}) == "seed=2&v=1"


@pytest.mark.parametrize("row_order", ["shuffled", "reversed", "stacked"])
def test_chain_follows_the_dates(row_order):
    dates = np.arange("2024-01-01", "2024-02-10", dtype="datetime64[D]")
    rows = [f"{date},{'rain' if index // 10 % 2 else 'sun'}" for index, date in enumerate(dates)]
    if row_order == "shuffled":
        np.random.default_rng(0).shuffle(rows)
    rows = {"reversed": rows[::-1], "stacked": rows * 2}.get(row_order, rows)
    client = HostClient("chance")
    data = "\n".join(["date,sky", *rows]).encode()
    client.run_request("open", [data], files=[{"slot": "file", "name": "sky.csv"}], changes={"chain": "true"})
    transitions = client.host.active_session.active_player.task.get_result()["transitions"]
    assert transitions["rain"]["rain"] == pytest.approx(36 / 39 if row_order == "stacked" else 18 / 19)
