from playwright.sync_api import expect

import glassbead
from tests.forecast_support import MONTHS, create_csv, create_values


def test_dropped_series_is_forecast_rewound_and_downloaded(app):
    content = create_csv("month,sold", MONTHS, create_values(48))
    app.open_route().drop_file("sales.csv", content.decode()).choose_lab("Forecast")
    expect(app.result).to_contain_text("fitted to 48 months")
    stage = app.drag_in_figure((0.8, 0.5), (0.6, 0.5)).page.locator("#stage")
    expect(stage).to_contain_text("months ago, the forecast missed by")
    app.drag_in_figure((0.8, 0.5), figure_index=4).reload()
    expect(stage).to_contain_text("Your weights cost")
    expected = glassbead.forecast(content).forecast[0]["value"]
    assert abs(glassbead.load(app.download_file("Model file")).predict()[0]["value"] - expected) < 1e-6
