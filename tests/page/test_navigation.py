"""The menu, the home page and the learner's path. None of them needs Python, so it is not started."""

from playwright.sync_api import expect

from glassbead import labs
from glassbead.site.pages import CATEGORY_LABELS
from tests.page.driver import PHONE_OPTIONS

LAB_NAMES = list(labs.LAB_SUMMARIES)
MIN_TARGET_SIZE = 44
LIST_SMALL_TARGETS_SCRIPT = """([selector, minSize]) => [...document.querySelectorAll(selector)]
    .flatMap((root) => [...root.querySelectorAll("a, button, summary, .button")])
    .filter((element) => element.id !== "skip" && element.checkVisibility())
    .filter((element) => Math.min(element.offsetWidth, element.offsetHeight) < minSize)
    .map((element) => element.outerHTML.slice(0, 80))"""


def list_small_targets(app, selector):
    return app.page.evaluate(LIST_SMALL_TARGETS_SCRIPT, [selector, MIN_TARGET_SIZE])


def assert_lab_shown(app, name):
    expect(app.page.get_by_role("heading", level=1)).to_have_text(name.title())


def test_wide_header_lists_every_lab_by_category_in_one_row(create_app):
    width = 1180  # the narrowest at which there is no Menu button
    page = create_app(viewport={"width": width, "height": 800}).block_python().open_route().page
    for category, label in CATEGORY_LABELS.items():
        expected = [name.title() for name in LAB_NAMES if labs.load_lab(name).category == category]
        expect(page.get_by_role("group", name=label).get_by_role("link")).to_have_text(expected)
        cards = page.locator(".category", has_text=f"I want to {label}")
        expect(cards.get_by_role("heading", level=3)).to_have_text(expected)
    assert page.locator("#top").bounding_box()["height"] < 60
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_phone_menu_works_by_touch_and_keyboard(create_app):
    app = create_app(**PHONE_OPTIONS).block_python().open_route()
    page, menu = app.page, app.page.locator("#menu")
    assert page.locator("#top").bounding_box()["height"] < 60
    app.get_button("Menu").tap()
    expect(menu.get_by_role("link")).to_have_count(len(LAB_NAMES) + 1)
    expect(menu).to_be_in_viewport(ratio=1)
    assert list_small_targets(app, "body") == []
    assert app.run_axe() == []
    menu.get_by_role("link", name="Maze").tap()
    assert_lab_shown(app, "maze")
    expect(menu).to_be_hidden()

    app.get_button("Menu").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    expect(app.get_button("Menu")).to_be_focused()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert_lab_shown(app, LAB_NAMES[0])
    expect(menu).to_be_hidden()

    page.goto(f"{app.base_url}#/path")
    expect(page.locator("#path-step")).to_be_visible()
    assert list_small_targets(app, "#path-step, #transport, .input") == []
    assert app.run_axe() == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_path_visits_every_lab_and_keeps_its_position(app):
    page = app.block_python().open_route().page
    step = page.get_by_role("region", name="Learner's path")
    page.locator("#curriculum a").first.click()
    for index, name in enumerate(LAB_NAMES):
        lab = labs.load_lab(name)
        assert_lab_shown(app, name)
        assert lab.lesson and lab.try_this, name
        if index == 2:
            page.reload()
            expect(step).to_contain_text("Step 3 of")
            page.get_by_role("button", name="Leave the path").click()
            page.get_by_role("navigation").get_by_role("link", name="Maze").click()
            assert_lab_shown(app, "maze")
            expect(step).to_be_hidden()
            app.open_route().page.reload()
            expect(page.locator("#curriculum [aria-current=step] b")).to_have_text(name.title())
            page.get_by_role("link", name=f"Continue the path: {name.title()}").click()
        expect(step).to_contain_text(f"Try this: {lab.try_this}")
        step.get_by_role("link", name="Finish" if name == LAB_NAMES[-1] else "Next").click()
    expect(page.locator("#curriculum .completed")).to_have_count(len(LAB_NAMES))
    expect(page.locator("#path-continue")).to_be_hidden()
