"""Reading tables in the page, through Fit."""

import pytest
from playwright.sync_api import expect

from tests.inputs.table_support import build_workbook, serialise_workbook


@pytest.mark.shared_page
def test_ambiguous_file_offers_fix_buttons(app):
    app.open_route("fit")
    app.upload_file("rain.csv", "Année;Pluie\n1;2.000\n2;4.000\n3;6.000\n4;8.500\n".encode("cp1252"))
    expect(app.alert).to_contain_text("2.000")
    app.click_button("Decimal comma")
    expect(app.result).to_contain_text("Année")
    app.page.get_by_text("How the table was read").click()
    expect(app.page.get_by_text("2,000 to 8,500")).to_be_visible()


def test_workbook_offers_its_other_sheets(app):
    may, june = ([["day", name], [1, 2], [2, 4], [3, 7], [4, 8]] for name in ("rain", "sun"))
    app.open_route("fit")
    app.upload_file("weather.xlsx", serialise_workbook(build_workbook(May=may, June=june)))
    expect(app.result).to_contain_text("rain")
    app.click_button("June")
    expect(app.result).to_contain_text("sun")


def test_legacy_encoding_is_detected(app):
    app.open_route("fit")
    text = "へやの広さ,値段\n" + "".join(f"{area},{3 * area + area % 2}\n" for area in range(10, 30))
    app.upload_file("prices.csv", text.encode("shift_jis"))
    expect(app.result).to_contain_text("へやの広さ")
