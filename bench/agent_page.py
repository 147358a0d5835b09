"""Agent in the page: how soon each example game is played well."""

from bench.measure import Measurement
from bench.page_timer import launch_chromium, open_app
from glassbead.site import get_site_directory
from glassbead.tasks.agent.examples import EXAMPLE_LANGUAGES, EXAMPLE_SOURCES
from tests.page.driver import serve_directory

#: Paddle and Flap end at 10. In Puck, steering straight at each coin scores about 10.
TARGET_SCORES = {"paddle": 9, "flap": 9, "puck": 8}
MEASURE_SCRIPT = """() => measureSeconds(
    () => $("#run").click(),
    () => hasText("#result", "fresh episodes") || $("#error p"),
)"""


def measure_example(app, filename):
    name, extension = filename.split(".")
    target = TARGET_SCORES[name]
    app.set_setting("code", f"{EXAMPLE_SOURCES[filename]}\n").set_setting("target", target)
    seconds = app.page.evaluate(MEASURE_SCRIPT)
    app.click_button("Pause")
    assert "it reached the target" in app.result.inner_text(), app.result.inner_text()
    description = f"Agent: {name.title()} in {EXAMPLE_LANGUAGES[extension]}, from Run to a score of {target}"
    return Measurement(description, "page", seconds, target="60 s")


def run_timings(filenames=tuple(EXAMPLE_SOURCES)):
    """Each example is pasted as the user's own code, so it runs in the sandbox, with its preview drawn.

    The time runs from Run until 100 fresh episodes have confirmed the target; random play scores under 0.5.
    No peer trains a JavaScript game in a page.
    """
    with (
        launch_chromium() as browser,
        serve_directory(get_site_directory()) as base_url,
        open_app(browser, base_url) as app,
    ):
        app.open_route("agent").click_button("Pause")
        for filename in filenames:
            yield measure_example(app, filename)
