import re

import pytest
from playwright.sync_api import expect

import glassbead


def get_episode_count(app):
    return int(re.search(r"Episodes\s+(\d+)", app.result.inner_text())[1])


@pytest.mark.shared_page
def test_maze_is_opened_solved_edited_and_saved(app):
    app.open_route("maze?method=q").upload_file("room.txt", "S.#..\n.....\n..#.G\n")
    app.click_button("Skip to the end").wait_until_stopped()
    expect(app.result).to_contain_text("6 moves")
    app.drag_in_figure((0.5, 0.5))
    expect(app.result).to_contain_text("The goal cannot be reached")
    assert app.reload().download_file("Save the maze as text") == b"S.#..\n..#..\n..#.G\n"


def test_lander_accepts_keyboard_control(app):
    app.open_route("lander?mode=play")
    app.page.keyboard.down("ArrowLeft")
    expect(app.result).to_contain_text(re.compile("Crashed|Flew away"), timeout=30_000)
    app.wait_until_stopped()
    expect(app.result).to_contain_text("Landed")
    assert re.search(r"Fuel\s+-[1-9]", app.page.locator("#stage").inner_text())


@pytest.mark.shared_page
def test_training_resumes_after_reload_and_its_model_round_trips(app):
    app.open_route("lander?mode=train").click_button("Run")
    expect(app.result).to_contain_text("the first 10 averaged", timeout=60_000)
    before = get_episode_count(app.click_button("Pause"))
    assert get_episode_count(app.reload()) == before
    weights = app.download_file("Model file")
    assert len(glassbead.load(weights).scores) == before
    app.upload_file("mine.npz", weights)
    expect(app.result).to_contain_text(f"The pilot in mine.npz learnt from reward alone, in {before} flights")
