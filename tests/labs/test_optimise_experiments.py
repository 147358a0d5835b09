"""The tabs for experiments by hand and for Bayesian shots, without a browser."""

import base64
import io

import pytest

from glassbead.host.session import Session
from glassbead.labs.optimise import LAB
from glassbead.labs.optimise.cannon_belief import find_next_angle


def open_session(**changes):
    session = Session(LAB)
    session.change_settings(changes)
    return session


def click(session, action, **texts):
    if texts:
        session.dispatch_event("entry", "try", (), texts)
    session.dispatch_event("action", action, (), {})
    session.render_frame()
    return session.player.task.get_result()


def test_tries_can_be_added_corrected_failed_and_restored():
    session = open_session(stage="hand", ranges="grams = 10 to 30\nmilk=none,oat")
    suggestion = session.player.task.get_result()["suggestions"][0]
    assert click(session, "save", result="4,5")["best"] == suggestion
    result = click(session, "save", grams="12.5", milk="NONE", result="7")
    assert (result["best"], result["cost"]) == ({"grams": 12.5, "milk": "none"}, 7)
    click(session, "select:0")
    assert click(session, "save", result="9")["best"] == suggestion
    click(session, "select:0")
    assert click(session, "fail")["cost"] == 7
    assert click(session, "save", result="lots")["trials"] == 2
    assert "must be a number" in session.player.presenter.error_message
    assert click(session, "clear")["trials"] == 0
    result = click(session, "undo")
    assert (result["trials"], result["failures"]) == (2, 1)
    settings = session.settings
    assert (
        open_session(stage="hand", ranges=settings.ranges, tries=settings.tries).player.task.get_result()
        == result
    )


def test_form_offers_pending_row():
    session = open_session(stage="hand", ranges="grams=10..30")
    assert click(session, "save", grams="12")["trials"] == 0
    button = session.player.presenter.render_frame().main_views[0].views[2].buttons[-1]
    assert button.label == "Enter the result of row 1"
    click(session, "select:0")
    assert click(session, "save", result="5")["best"] == {"grams": 12}


@pytest.mark.parametrize("is_workbook", [False, True])
def test_spreadsheet_selects_tab_and_edits_keep_other_columns(is_workbook):
    tries = "dose;yield;notes\n0,5;3,5;dry day\n1,25;4;ok then\n2;1;too much\n"
    if is_workbook:
        import openpyxl

        workbook = openpyxl.Workbook()
        for row in [["dose", "yield", "notes"], [0.5, 3.5, "dry day"], [1.25, 4, "ok"], [2, 1, "too much"]]:
            workbook.active.append(row)
        workbook.save(stream := io.BytesIO())
        tries = f"data:;base64,{base64.b64encode(stream.getvalue()).decode()}"
    session = open_session(tries=tries)
    assert (session.settings.stage, session.settings.ranges) == ("hand", "dose=0.5..2.0")
    assert click(session, "save", **{"yield": "2"})["best"] == {"dose": 1.25}
    rows = list(session.player.task.get_data_table().iterate_rows())
    assert (len(rows), rows[0]) == (4, (0.5, 3.5, "dry day"))


def test_next_shot_marker_predicts_next_shot():
    session = open_session(stage="few")
    task = session.player.task
    while (angle := find_next_angle(task.get_snapshots()[0])) is not None:
        assert session.render_frame()
        task.step()
        assert task.get_snapshots()[0].get_trial_parameters(task.trial_count - 1) == {"angle": angle}
    assert task.done and task.get_result()["cost"] < 0.5
