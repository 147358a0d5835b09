import csv
import io
import json

import pytest
from playwright.sync_api import expect

from tests.models.synthetic_tickets import LABELS, generate_tickets
from tests.support import run_export


@pytest.mark.shared_page
def test_clicked_point_is_classified(app):
    app.open_route("classify?model=linear").set_full_speed().wait_until_stopped()
    expect(app.result).to_contain_text("always guessing")
    app.drag_in_figure((0.9, 0.1))
    expect(app.page.locator("#stage")).to_contain_text("new: LGTM")
    app.drag_in_figure((0.1, 0.9))
    expect(app.page.locator("#stage")).to_contain_text("new: reviewed")
    app.click_button("3: plane").wait_until_stopped()
    expect(app.page.locator("#stage")).to_contain_text("Drag to turn it")


@pytest.mark.shared_page
def test_painted_points_survive_reload(app):
    app.open_route("classify?example=paint&model=tree").click_button("Paint C")
    app.drag_in_figure((0.6, 0.1), (0.9, 0.3)).wait_until_stopped()
    legend = app.page.locator("#stage").get_by_role("listitem").get_by_text("C", exact=True)
    expect(legend).to_be_visible()
    app.reload().wait_until_stopped()
    expect(legend).to_be_visible()


def test_exported_javascript_matches_page_predictions(app, tmp_path):
    records = [
        {name: cell for name, cell in row.items() if name != "amount"} for row in generate_tickets(200)
    ]
    app.open_route("classify?model=boosting").upload_file(
        "tickets.json", json.dumps(records)
    ).wait_until_stopped()
    expect(app.result).to_contain_text("all 200 rows")
    app.upload_file("new.json", json.dumps(records[:30]), "Predict for a second file")
    csv_rows = csv.DictReader(
        io.StringIO(app.download_file("Save 30 rows with predictions").decode("utf-8-sig"))
    )
    exported_predictions = run_export(
        app.download_file("JavaScript").decode(), "js", "predict", [[row] for row in records[:30]], tmp_path
    )
    assert [row["prediction"] for row in csv_rows] == exported_predictions
    assert set(exported_predictions) == set(LABELS)
