"""Fit in the browser: the four stages, and the user's own table from file to exported code."""

import pytest
from playwright.sync_api import expect

from tests.support import run_export


def assert_metrics_visible(app, *values):
    for value in values:
        expect(app.result.get_by_text(value, exact=True)).to_be_visible()


@pytest.mark.shared_page
def test_four_stages(app):
    assert_metrics_visible(app.open_route("fit"), "93")
    assert_metrics_visible(app.set_setting("k", 4).set_setting("b", 91), "1")
    app.click_button("Next: try everything").set_full_speed().click_button("Run").wait_until_stopped()
    assert_metrics_visible(app, "5", "80", "0.5", "150")
    app.click_button("Next: roll the bead").drag_in_figure((0.85, 0.15), figure_index=1).wait_until_stopped()
    assert_metrics_visible(app, "4.6", "84.6", "0.3")
    expect(app.click_button("Too fast").wait_until_stopped().result).to_contain_text("too high")
    app.click_button("Next: solve exactly").drag_in_figure((0.3, 0.1), (0.35, 0.15))
    expect(app.result).not_to_contain_text("84.6")
    assert_metrics_visible(app.click_button("Put the four points back"), "4.6", "84.6", "0.3")


@pytest.mark.shared_page
def test_uploaded_table_is_fitted_and_exported(app, tmp_path):
    rows = "".join(f"{x};{str(2.5 * x * x + 1).replace('.', ',')}\n" for x in range(1, 10))
    app.open_route("fit").upload_file("fall.csv", "<b>time</b>;depth\n" + rows)
    expect(app.result).to_contain_text("25 × <b>time</b>")
    expect(app.set_setting("degree", 2).result).to_contain_text("depth = 1 + 2.5 × <b>time</b>^2")
    app.page.get_by_role("textbox", name="<b>time</b>").fill("20")
    expect(app.page.get_by_text("1,001", exact=True)).to_be_visible()
    expect(app.page.get_by_text("so this extrapolates")).to_be_visible()
    app.upload_file("more.csv", "<b>time</b>\n2\n4\n", "Predict for a second file")
    assert b"\n4,41," in app.download_file("Save 2 rows with predictions")
    expect(app.set_setting("formula", "a*x^b + c").wait_until_stopped().result).to_contain_text("b = 2")
    exported = run_export(
        app.download_file("JavaScript").decode(), "js", "predict", [[{"<b>time</b>": 10}]], tmp_path
    )
    assert exported == pytest.approx([251])
