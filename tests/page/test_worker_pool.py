"""A long run moves to a pool of workers."""

import re

from playwright.sync_api import expect

import glassbead

# The main worker answers each progress frame; a pool's steps are whole batches, so few steps are many pieces.
PIECES_PER_STEP_SCRIPT = """() => {
    const pieces = +(/([\\d,]+) pieces/.exec(document.querySelector("#lab").textContent)?.[1] ?? "0").replaceAll(",", "");
    const steps = +document.querySelector("#lab").dataset.steps;
    const previous = window.previous ?? {pieces, steps};
    window.previous = {pieces, steps};
    return steps > previous.steps && (pieces - previous.pieces) / (steps - previous.steps) > 50_000;
}"""


def test_long_rating_runs_on_a_pool_and_matches_the_command(app):
    app.page.add_init_script("Object.defineProperty(navigator, 'hardwareConcurrency', {value: 2})")
    app.open_route("tetris?mode=rate&weights=dt20&height=6&budget=900000000").set_full_speed().click_button(
        "Run"
    )
    app.page.wait_for_function(PIECES_PER_STEP_SCRIPT, polling=100, timeout=120_000)
    assert len(app.page.workers) == 3
    app.click_button("Pause")
    expect(app.alert).to_have_count(0)
    estimate = float(re.search(r"\d[\d,.]*", app.result.inner_text())[0].replace(",", ""))
    expected = glassbead.tetris("rate", weights="dt20", height=6, budget=500_000).lines
    assert 0.85 < estimate / expected < 1.15
