"""Tetris in the browser: its reasons, playing by hand, tuning, and a feature of one's own."""

import pytest
from playwright.sync_api import expect


@pytest.mark.shared_page
def test_feature_is_highlighted_and_reweighted(app):
    app.open_route("tetris")
    stage = app.page.locator("#stage")
    stage.get_by_role("button", name="Wells").hover()
    expect(stage).to_contain_text("Shafts one cell wide")
    app.page.get_by_label("Holes", exact=True).fill("-77")
    expect(stage).to_contain_text("-77 ×")
    expect(app.result).to_contain_text("your bot")


@pytest.mark.shared_page
def test_versus_game_accepts_keyboard_and_pointer_and_survives_reload(app):
    app.open_route("tetris?mode=yourself")
    app.page.keyboard.press("h")
    expect(app.result).to_contain_text("Hint: drop it")
    app.page.keyboard.press("ArrowDown")
    expect(app.result).to_contain_text("your last move")
    app.drag_in_figure((0.5, 0.5), (0.02, 0.5))
    expect(app.page.get_by_label("piece is at column 1 ")).to_be_visible()
    app.click_button("Drop").reload()
    expect(app.page.locator("#lab")).to_contain_text("Piece 3")


@pytest.mark.shared_page
def test_custom_feature_is_tuned_and_played(app):
    app.open_route("tetris?budget=1000&generations=2&population=10&practice_height=5")
    app.click_button("Write your own")
    expect(app.page.locator("#stage")).to_contain_text("Your own", timeout=30_000)
    app.set_setting("mode", "tune")
    app.wait_until_stopped().click_button("Watch it play")
    expect(app.result).to_contain_text("Rate your bot")
    assert b"two middle columns" in app.download_file("Python")
