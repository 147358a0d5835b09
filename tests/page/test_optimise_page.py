"""Optimise in a browser: the cannon, and a function of the user's own."""

import re

import pytest
from playwright.sync_api import expect

JOB = """\
def cost(x=(0, 10), idle=["<b>a</b>", "b"]):
    print("at", x)
    return (x - 7) ** 2
"""
ENDLESS_JOB = """\
calls = []
def cost(x=(0, 10)):
    calls.append(x)
    while len(calls) > 5:
        pass
    return x
"""


@pytest.mark.shared_page
def test_cannon_follows_a_dragged_target(app):
    app.open_route("optimise").wait_until_stopped()
    expect(app.result).to_contain_text("No search can do better")
    app.drag_in_figure((0.6, 0.8), (0.4, 0.8)).wait_until_stopped()
    expect(app.result).to_contain_text("10°")
    app.set_full_speed().click_button("Next: free the angle").wait_until_stopped()
    expect(app.result).to_contain_text("A hit")


@pytest.mark.shared_page
def test_uploaded_function_is_optimised_and_saved(app):
    app.open_route("optimise?budget=300").upload_file("job.py", JOB).click_button("Run").wait_until_stopped()
    expect(app.result).to_contain_text("x = 7")
    expect(app.page.get_by_role("row").filter(has_text="idle")).to_contain_text("does nothing")
    expect(app.page.get_by_text("What it printed last")).to_be_visible()
    assert 290 < len(app.download_file("Numbers as CSV").splitlines()) <= 301
    app.reload()
    expect(app.result).to_contain_text("x = 7")


@pytest.mark.shared_page
def test_stop_terminates_an_endless_loop_and_the_next_run_works(app):
    app.open_route("optimise?budget=50").upload_file("stuck.py", ENDLESS_JOB)
    app.get_button("Run").click()
    app.wait_until_worker_blocked()
    app.click_button("Stop")
    expect(app.page.get_by_text("Stopped by force")).to_be_visible()
    expect(app.page.locator("[data-setting=code]")).to_contain_text("while len(calls) > 5")
    expect(app.page.locator(".cm-content .tok-keyword").first).to_have_text("def")
    app.set_setting("code", JOB).click_button("Run").wait_until_stopped()
    expect(app.result).to_contain_text(re.compile(r"x = (7|6\.99)"))


def upload_into_setting(app, label, name, text):
    """Open a file whose text goes into a setting, so that the page does not list it."""
    app.page.get_by_label(label).first.set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


@pytest.mark.shared_page
def test_javascript_cost_runs_in_sandbox_and_reports_line(app):
    source = (
        'export const space = { x: "0.0..10" };\nexport function cost({ x }) {\n  return (x - 7) ** 2;\n}'
    )
    upload_into_setting(app.open_route("optimise?budget=100"), "Open a file", "job.js", source)
    expect(app.page.locator("[data-setting=code]")).to_contain_text("(x - 7)")
    expect(app.page.locator(".cm-content .tok-keyword").first).to_have_text("export")
    app.click_button("Run").wait_until_stopped()
    expect(app.result).to_contain_text("x = 7")
    app.set_setting("code", source.replace("7", "seven")).click_button("Run")
    expect(app.page.get_by_role("alert")).to_contain_text("line 3")


def test_experiments_by_hand_survive_reload(app):
    app.open_route("optimise?stage=hand")
    upload_into_setting(app, "Open a spreadsheet of tries", "tries.csv", "heat,taste\n10,1\n20,5\n30,2\n")
    expect(app.result).to_contain_text("The best so far: heat = 20")
    app.page.get_by_role("textbox", name="heat", exact=True).fill("22")
    app.page.get_by_role("textbox", name="taste", exact=True).fill("6")
    app.click_button("Save this try")
    expect(app.result).to_contain_text("The best so far: heat = 22")
    app.page.get_by_role("textbox", name="heat", exact=True).fill("24")
    app.page.get_by_role("textbox", name="taste", exact=True).fill("7")
    app.page.keyboard.press("Enter")
    expect(app.result).to_contain_text("The best so far: heat = 24")
    app.reload()
    expect(app.result).to_contain_text("The best so far: heat = 24")
