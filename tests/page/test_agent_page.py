"""Agent in a browser: the user's own JavaScript game, from pasting it to using its export."""

from playwright.sync_api import expect

from tests.game_support import JAVASCRIPT_GAME, PYTHON_GAME
from tests.support import run_export

#: It trains normally until the shared counter has passed the first evaluation, and then never returns.
HANGING_GAME = JAVASCRIPT_GAME.replace(
    "this.time += 1;",
    """this.time += 1;
    globalThis.calls = (globalThis.calls ?? 0) + 1;
    console.log("call", globalThis.calls);
    if (globalThis.calls > 8000) for (console.table("hanging"); ; );""",
)


def download_actions(app, directory):
    source = app.download_file("JavaScript").decode()
    return run_export(source, "js", "predict", [[[100, 0]], [[500, 0]]], directory)


def test_own_game_trains_survives_an_endless_loop_and_a_reload_and_exports(app, tmp_path):
    app.open_route("agent?target=99").click_button("Pause").set_setting("code", HANGING_GAME)
    assert app.page.locator("iframe").count() == 1
    with app.page.expect_console_message(lambda message: message.text == "hanging", timeout=120_000):
        app.get_button("Run").click()
    expect(app.page.get_by_text("What it printed last")).to_be_visible()
    app.click_button("Stop")
    expect(app.page.locator("#notice")).to_contain_text("Stopped by force")
    app.reload()
    expect(app.page.locator("[data-setting=code]")).to_contain_text("globalThis.calls")
    expect(app.result).to_contain_text("The best policy so far is kept")
    assert download_actions(app, tmp_path) == ["left", "right"]

    app.set_setting("mode", "play").page.keyboard.press("ArrowLeft")
    expect(app.result).to_contain_text("your best is")

    app.upload_file("second.py", PYTHON_GAME.replace("self.time += 1", "self.time += one"))
    expect(app.page.locator("[data-setting=code]")).to_contain_text("import random")
    app.click_button("Run")
    expect(app.alert).to_contain_text("line 17")
