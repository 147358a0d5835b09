import pytest
from playwright.sync_api import expect

from glassbead.inputs.examples import load_example


@pytest.mark.shared_page
def test_copied_span_links_to_its_source_line(app):
    app.open_route("write")
    app.upload_file("<i>mine.txt", load_example("speeches.txt").data[:80_000])
    app.result.get_by_role("button").first.click()
    expect(app.result).to_contain_text("In <i>mine.txt, line ")
    app.set_setting("order", 8)
    expect(app.result).to_contain_text("too short for order 8")
    expect(app.result).to_contain_text("[copied]")
    app.result.get_by_role("button", name="Use order").click()
    expect(app.result).not_to_contain_text("[copied]")


@pytest.mark.shared_page
def test_chosen_word_survives_reload(app):
    app.open_route("write?start=We")
    stage = app.page.locator("#stage")
    stage.get_by_role("button", name="must").click()
    expect(stage).to_contain_text("After “We must”")
    app.reload()
    expect(stage).to_contain_text("After “We must”")


@pytest.mark.shared_page
def test_source_weights_are_editable(app):
    app.open_route("write?example=mixed")
    box = app.page.locator("#stage").get_by_label("speeches.txt")
    box.fill("-1")
    expect(app.alert).to_contain_text("negative")
    box.fill("")
    box.press_sequentially("0.0", delay=150)
    app.wait_until_idle().result.get_by_role("button").first.click()
    expect(app.result).to_contain_text("In sonnets.txt, line ")
    expect(box).to_have_value("0.0")


def test_stemming_fetches_its_package(app):
    app.open_route("write")
    app.upload_file("walks.txt", "he walks home\nthey walked far")
    app.set_setting("order", 1)
    app.set_setting("stem", True)
    expect(app.result).to_contain_text("he walks far")
