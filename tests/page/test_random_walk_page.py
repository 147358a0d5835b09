"""Seeded random walks through every lab's tabs, settings and buttons, in the browser and during a run.

GLASSBEAD_WALK_STEPS sets the length of each walk, and GLASSBEAD_WALK_SEED selects another walk.
"""

import random

import pytest
from playwright.sync_api import expect

from glassbead import labs
from glassbead.host.form import describe_control, get_page_controls
from tests.random_walk import FLAG_PATTERN, WALK_SEED, choose_value, get_walk_length

DEFAULT_STEP_COUNT = 14
PLAYBACK_BUTTON_IDS = ("pause", "step", "back", "stop", "reset", "undo", "redo")
# A canvas is blank if all its pixels are equal.
ARE_FIGURES_DRAWN = """() => [...document.querySelectorAll("#lab canvas")].every((canvas) => {
    if (!canvas.checkVisibility()) return true;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Uint32Array(data.buffer);
    return pixels.some((pixel) => pixel !== pixels[0]);
})"""
READ_FORM = """() => [...document.querySelectorAll("[data-setting]:not([hidden]) :is(input, select, textarea)")]
    .filter((input) => input.type !== "range")
    .map((input) => [input.closest("[data-setting]").dataset.setting, input.value, input.checked])"""
# One evaluation finds and clicks the element, since a running lab may replace it at any time.
CLICK_RANDOM_ELEMENT = """([selector, fraction]) => {
    const elements = [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const element = elements[Math.floor(fraction * elements.length)];
    element?.click();
    return element?.outerHTML.slice(0, 160);
}"""


class PageWalker:
    def __init__(self, app, lab_name):
        self.app, self.page = app.open_route(lab_name), app.page
        self.controls = get_page_controls(labs.load_lab(lab_name).settings_class)
        self.rng = random.Random(f"{lab_name} {WALK_SEED}")
        self.page.locator("#more > summary").click()

    def click_random_element(self, selector):
        print(self.page.evaluate(CLICK_RANDOM_ELEMENT, [selector, self.rng.random()]))
        self.app.wait_until_idle()

    def switch_tab(self):
        self.click_random_element("#tabs label:has(input:not(:checked))")

    def click_playback_button(self):
        self.click_random_element("#" + self.rng.choice(PLAYBACK_BUTTON_IDS))

    def click_frame_button(self):
        self.click_random_element("#lab :is([data-action], [data-changes], [data-press])")

    def change_setting(self):
        fields = self.page.locator(".side [data-setting]:visible").all()
        if not fields:  # such as Agent's tab for playing by hand
            return
        field = self.rng.choice(fields)
        name = field.get_attribute("data-setting")
        options = field.locator("option, .ticks input").evaluate_all(
            "items => items.map((item) => item.value)"
        )
        description = describe_control(self.controls[name]) | {"choices": []}
        value = choose_value(self.rng, description, options)
        print(name, value)
        if description["type"] == "bool":
            value = value == "true"
        elif description["multiple"] and not options:
            value = "\n".join(value)
        self.app.set_setting(name, value)
        self.page.locator("#speed").dispatch_event("input")  # Any command sends text that is still a draft.

    def drag_in_figure(self):
        if figure_count := self.page.locator("#stage canvas:visible").count():
            start, end = ((self.rng.uniform(0.2, 0.8), self.rng.uniform(0.2, 0.8)) for _ in range(2))
            box = self.page.evaluate(
                """(index) => {
                    const canvas = document.querySelectorAll("#stage canvas")[index];
                    canvas?.scrollIntoView({ block: "center" });
                    return canvas?.getBoundingClientRect().toJSON();
                }""",
                self.rng.randrange(figure_count),
            )
            for (x, y), action in ((start, self.page.mouse.down), (end, self.page.mouse.up)) if box else ():
                self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
                action()

    def undo_destructive_change(self):
        """Check that Undo restores the settings and the progress after a Reset or a new seed."""
        if self.app.alert.count() or not self.page.locator("[data-setting=seed]").is_visible():
            return
        self.app.click_button("Pause").wait_until_saved()
        lab_element = self.page.locator("#lab")
        expected_form, had_progress = (
            self.page.evaluate(READ_FORM),
            lab_element.get_attribute("data-steps") != "0",
        )
        if self.rng.random() < 0.5:
            self.app.click_button("Reset")
        else:
            self.app.set_setting("seed", self.rng.randrange(100, 10**6))
        self.app.click_button("Undo")
        assert self.page.evaluate(READ_FORM) == expected_form
        if had_progress:
            expect(lab_element).not_to_have_attribute("data-steps", "0")

    def check_page(self):
        alert_text = " ".join(self.app.wait_until_idle().alert.all_inner_texts())
        assert self.app.errors == []
        assert "internal error" not in alert_text
        expect(self.page.locator("#warning")).to_be_hidden()
        assert not FLAG_PATTERN.search(self.page.locator("#lab").inner_text())
        if not alert_text:
            expect(self.app.result).not_to_be_empty()
            expect(self.page.locator("#stage .view").first).to_be_visible()
            self.page.wait_for_function(ARE_FIGURES_DRAWN, polling=100)

    def take_step(self):
        action_weights = {
            self.switch_tab: 3,
            self.change_setting: 3,
            self.click_playback_button: 2,
            self.click_frame_button: 2,
            self.drag_in_figure: 1,
            self.undo_destructive_change: 1,
        }
        [action] = self.rng.choices(list(action_weights), action_weights.values())
        print(action.__name__)  # pytest shows the walk if it fails.
        if self.rng.random() < 0.7:
            self.click_random_element("#run")
        action()
        self.check_page()


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
@pytest.mark.shared_page
def test_random_walk_has_no_error_blank_figure_or_lost_result(app, lab_name):
    walker = PageWalker(app, lab_name)
    for _ in range(get_walk_length(DEFAULT_STEP_COUNT)):
        walker.take_step()
