"""The features that every lab has, tested offline at phone width in dark mode."""

import pytest
from playwright.sync_api import expect

from glassbead import labs
from tests.page.driver import PHONE_OPTIONS, App, serve_directory


@pytest.fixture(scope="module")
def phone(browser, site):
    """An App that loaded only the home page before the server stopped."""
    with browser.new_context(**PHONE_OPTIONS) as context:
        with serve_directory(site) as base_url:
            app = App(context.new_page(), base_url).open_route()
            expect(app.page.get_by_text("Ready offline")).to_be_visible(timeout=90_000)
        context.set_offline(True)
        app.page.reload()
        yield app


def get_step_count(app):
    return int(app.wait_until_idle().page.locator("#lab").get_attribute("data-steps"))


def get_horizontal_overflow(app):
    return app.page.evaluate("document.documentElement.scrollWidth - 360")


@pytest.mark.parametrize("name", labs.LAB_SUMMARIES)
def test_lab_works_offline_on_a_phone_by_touch_and_keyboard(phone, name):
    page = phone.open_route(name).page
    phone.get_button("Reset").tap()
    assert get_step_count(phone) == 0
    phone.get_button("Step").tap()
    assert get_step_count(phone) == 1
    page.keyboard.press("Shift+Tab")
    expect(phone.get_button("Step back")).to_be_focused()
    page.keyboard.press("Enter")
    assert get_step_count(phone) == 0
    for tab in page.locator("#tabs input:visible").all()[::-1] or [None]:
        if tab and tab.is_visible():
            tab.tap()
        phone.click_button("Run").click_button("Pause")
        expect(phone.result).not_to_be_empty()
        expect(phone.alert).to_have_count(0)
        assert get_horizontal_overflow(phone) <= 0
    page.locator("#more > summary").tap()
    page.get_by_text("Show the code").tap()
    expect(page.locator("#source .tok-keyword").first).to_be_visible()
    # Each lab's listing has the same markup, and checking the contrast of its thousands of tokens is slow.
    assert (phone.run_axe() if name == "chance" else phone.run_axe("#source pre")) == []
    assert get_horizontal_overflow(phone) <= 0
    assert phone.download_file("Picture").startswith(b"\x89PNG")
    assert phone.errors == []


@pytest.mark.parametrize("route", ["", "work"])
def test_other_pages_fit_a_phone(phone, route):
    assert phone.open_route(route).run_axe() == []
    assert get_horizontal_overflow(phone) <= 0


def test_examples_render_before_python_starts_and_pass_axe(app):
    assert app.block_python().open_route().run_axe() == []
    for name in labs.LAB_SUMMARIES:
        app.page.get_by_role("navigation").get_by_text(name.title()).click()
        expect(app.page.get_by_role("heading", level=1)).to_have_text(name.title())
        expect(app.page.locator("#stage canvas, #stage table").first).to_be_visible()
        expect(app.page.locator("#part-search")).not_to_be_empty()
        expect(app.result).not_to_be_empty()
        assert app.run_axe() == [], name


def test_lab_fetches_no_other_lab_bundle_and_reduced_motion_disables_autorun(create_app):
    app, requested_files = create_app(reduced_motion="reduce"), []
    app.page.on("request", lambda request: requested_files.append(request.url.rpartition("/")[2].split(".")))
    for count, name in enumerate(labs.LAB_SUMMARIES, 1):
        app.open_route(name)
        if name in ("lander", "tetris", "maze"):
            expect(app.page.locator("#lab")).not_to_have_attribute("data-state", "running")
            assert get_step_count(app) == 0, name
        bundles = [
            parts[0] for parts in requested_files if parts[-1] == "bundle" and parts[0] in labs.LAB_SUMMARIES
        ]
        assert bundles == list(labs.LAB_SUMMARIES)[:count]
