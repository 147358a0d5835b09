"""Predictions for a file, from the command and from the page's form, keep every row and cell."""

import csv
import io
import json

import pytest

import glassbead
from glassbead import labs
from glassbead.cli.utility_commands import run_predict
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.downloads import build_download
from glassbead.labs.prediction_form import PREDICTIONS_FILENAME
from glassbead.views import ButtonRow, Group, InputForm, Paragraph
from tests.inputs.table_support import build_workbook, serialise_workbook

FLATS = b"rooms,area,price\n2,50,210\n3,72,305\n3,80,330\n4,95,400\n5,120,515\n2,61,250\n"
PASS_THROUGH = (
    "phone,version,code,surname,ref,day,change,rooms,area\n"
    "+4915112345678,1.10,aB3x,Null,1E5,01/02/2024,-$5,2,50.0\n"
    '+4915112345679,1.1,Ab3X," Lee, ""Al"" ",2E3,03/04/2024,NA,3,"1,060"\n'
    ",,,,,,,,\n"
    "Average,1.20, zz9Q,Zoe\u0308,007,05/06/2024,,3,60\n"
)


@pytest.fixture
def predict_file(tmp_path, capsys):
    def predict(model, content, *flags):
        model.save(tmp_path / "model.npz")
        (tmp_path / "new.csv").write_bytes(content.encode())
        run_predict([str(tmp_path / "model.npz"), str(tmp_path / "new.csv"), *flags])
        return capsys.readouterr()

    return predict


def parse_csv(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize(
    "content",
    [PASS_THROUGH, "condition,rooms,area\r\nGood,2,50\r\nPoor,4,70\r\nAverage,3,60\r\n", "rooms,area\n"],
)
def test_command_keeps_every_row_and_cell(predict_file, content):
    expected = parse_csv(content)
    output = parse_csv(predict_file(glassbead.fit(FLATS), content).out)
    assert [row[: len(expected[0])] for row in output] == expected
    assert all(float(row[len(expected[0])]) > 0 for row in output[1:])


def test_unreadable_row_has_reason_and_no_prediction(predict_file):
    output = predict_file(glassbead.fit(FLATS), "rooms,area\n2,50\n3,big\n")
    _, first, second = parse_csv(output.out)
    assert first[2] and second[:5] == ["3", "big", "", "", ""]
    assert "big" in second[5] and "area" in second[5] and "No prediction for 1 row" in output.err


@pytest.mark.parametrize("messages", [["win a prize", "", "see you soon"], ["", "win a prize", ""]])
def test_blank_line_of_one_column_file_is_a_row(predict_file, messages):
    table = {"message": ["win a prize", "see you soon"] * 10, "spam": [True, False] * 10}
    content = "".join(f"{line}\n" for line in ["message", *messages])
    output = json.loads(predict_file(glassbead.classify(table, model="linear"), content, "--json").out)
    assert len(output["prediction"]) == 3 and output["prediction"][messages.index("win a prize")] is True


def start_session(lab_name, content, **changes):
    session = Session(labs.load_lab(lab_name))
    session.set_files("file", [File("train.csv", content)])
    session.change_settings(changes)
    task = session.active_player.task
    while not task.done:
        task.step()
    return session


def find_form_views(session, view_type):
    def iterate_views(views):
        for view in views:
            yield view
            if isinstance(view, Group):
                yield from iterate_views(view.views)

    frame = session.active_player.presenter.render_frame()
    all_views = [view for value in vars(frame).values() if isinstance(value, list | tuple) for view in value]
    form = next(
        view for view in iterate_views(all_views) if isinstance(view, Group) and view.title == "Predict"
    )
    return [view for view in form.views if isinstance(view, view_type)]


def press_button(session, label):
    buttons = {button.label: button for row in find_form_views(session, ButtonRow) for button in row.buttons}
    session.change_settings(buttons[label].changes)


def download_predictions(session):
    return parse_csv(
        build_download(session.active_player.presenter, PREDICTIONS_FILENAME, "model")[1].decode("utf-8-sig")
    )


@pytest.mark.parametrize("lab_name", ["fit", "classify"])
@pytest.mark.parametrize("decimal", ["", "comma"])
def test_form_is_prefilled_with_training_decimal_mark(lab_name, decimal):
    content = b"height;y\n" + b"120,5;0\n144,625;1\n150,5;1\n" * 5
    session = start_session(lab_name, content, decimal=decimal, y="y", model="linear")
    assert find_form_views(session, InputForm)[0].fields[0].value == "144,625"
    assert not [view for view in find_form_views(session, Paragraph) if "height" in view.text]


def test_page_download_keeps_every_cell():
    session = start_session("fit", FLATS)
    session.set_files("predict", [File("new.csv", PASS_THROUGH.encode())])
    assert [row[:9] for row in download_predictions(session)] == parse_csv(PASS_THROUGH)


def test_second_file_question_has_buttons():
    session = start_session("fit", b"day,y\n2024-01-01,1\n2024-01-11,11\n2024-02-01,32\n2024-03-01,61\n")
    session.set_files("predict", [File("new.csv", b"day\n01/02/2024\n")])
    press_button(session, "Month first")
    assert float(download_predictions(session)[1][1]) == pytest.approx(2)
    session.set_files("predict", [File("other.csv", b"day\n01/02/2024\n")])
    press_button(session, "Day first")
    assert float(download_predictions(session)[1][1]) == pytest.approx(32)


def test_second_file_sheets_have_buttons():
    session = start_session("fit", FLATS)
    workbook = serialise_workbook(
        build_workbook(Staff=[["name", "age"], ["Ann", 30]], Flats=[["rooms", "area"], [2, 50]])
    )
    session.set_files("predict", [File("new.xlsx", workbook)])
    press_button(session, "Flats")
    assert download_predictions(session)[1][:2] == ["2", "50"]
