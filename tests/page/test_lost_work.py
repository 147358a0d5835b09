"""Work that took the user effort survives, or can be brought back with Undo."""

from playwright.sync_api import expect

from tests.page.driver import App
from tests.page.test_agents_page import get_episode_count
from tests.page.test_saved_work import make_linear_csv, restore_backup


def test_painted_maze_and_typed_weights_can_be_restored(app):
    app.open_route("maze?method=bfs").drag_in_figure((0.3, 0.1), (0.9, 0.1))
    painted_maze = app.download_file("Save the maze as text")
    app.set_setting("example", "cliff").click_button("Undo")
    assert app.download_file("Save the maze as text") == painted_maze
    app.page.keyboard.press("Control+z")
    assert app.wait_until_idle().download_file("Save the maze as text") != painted_maze
    app.reload()  # Both stacks are stored.
    assert app.click_button("Redo").reload().download_file("Save the maze as text") == painted_maze
    assert app.click_button("Undo").download_file("Save the maze as text") != painted_maze
    app.click_button("Redo")

    app.open_route("chance").set_setting("weights", "tea=3\ncoffee=1")
    assert "tea" not in app.copy_link() + app.page.url
    app.set_setting("seed", 4)
    expect(app.page.locator("#link-box")).to_be_hidden()
    app.upload_file("sky.csv", "day,sky\n1,sun\n2,sun\n3,rain\n").click_button("Undo")
    expect(app.page.locator("#set-weights")).to_have_value("tea=3\ncoffee=1")
    expect(app.result).to_contain_text("tea")
    expect(app.open_route("work").page.locator("#saved li")).to_contain_text(
        ["tea=3, coffee=1 · Seed: 4"], use_inner_text=True
    )
    for name in ("Chance, sky.csv", "Maze, Painted maze · Search"):
        expect(app.get_button("Open " + name)).to_have_count(1)


def test_training_survives_other_tabs_a_higher_limit_and_reset(app):
    app.open_route("lander?mode=train&most_episodes=3").set_full_speed().click_button(
        "Run"
    ).wait_until_stopped()
    app.click_button("Put this pilot to the test").click_button("Reset").reload().set_setting("mode", "train")
    assert get_episode_count(app) == 3
    app.set_full_speed().set_setting("most_episodes", 5).wait_until_stopped().wait_until_saved()
    assert get_episode_count(app) == 5
    assert get_episode_count(app.click_button("Reset").reload().click_button("Undo")) == 5
    app.set_setting("mode", "watch").set_setting("seed", 9).set_setting("mode", "train")
    assert get_episode_count(app.click_button("Undo").click_button("Undo").set_setting("mode", "train")) == 5


def test_back_and_links_show_the_right_document(app):
    for name in ("first.txt", "second.txt"):
        app.open_route().page.get_by_label("Open your own file").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": b"The cat sat on the mat and then slept. " * 9}
        )
        expect(app.page.locator("#files")).to_contain_text(name)
        app.wait_until_idle().set_setting("seed", 3).wait_until_saved().page.wait_for_url("**seed=3*")
    app.page.go_back()
    app.page.go_back()
    expect(app.page.locator("#files")).to_contain_text("first.txt")
    expect(app.open_route("work").page.locator("#saved li")).to_have_count(2)
    expect(app.open_route("write?seed=3&v=1").page.locator("#files li")).to_have_count(0)
    expect(app.click_button("Undo").page.locator("#files")).to_contain_text("first.txt")


def test_backup_has_the_work_of_other_tabs_and_restores_no_duplicate(app):
    app.page.add_init_script(
        """const openDatabase = IDBFactory.prototype.open;
        window.requests = [];
        IDBFactory.prototype.open = function (...args) {
            requests.push(openDatabase.apply(this, args));
            return requests.at(-1);
        }"""
    )
    app.open_route("fit").page.evaluate("requests.forEach((request) => request.result.close())")
    app.upload_file("growth.csv", make_linear_csv(3)).wait_until_stopped().wait_until_saved().open_route(
        "work"
    )
    expect(app.page.locator("#saved li")).to_have_count(1)
    other_app = App(app.page.context.new_page(), app.base_url).open_route("chance")
    other_app.set_setting("weights", "a=1\nb=2").wait_until_saved().page.close()
    backup = app.download_file("Save all to a file")
    app.open_route("fit").wait_until_saved()
    expect(restore_backup(app, backup).page.locator("#work-status")).to_contain_text("Restored 0 of 2")


def test_stop_during_start_up_does_not_drop_a_later_run(app):
    app.open_route("optimise?stage=own")
    held_routes = []
    app.page.route("**/pyodide*.wasm", lambda route: held_routes.append(route))
    editor = app.page.locator(".cm-content")
    editor.fill("while True: pass\n")
    for name in ("Run", "Stop"):
        app.get_button(name).click()
    editor.fill("def cost(x=range(9)):\n    return abs(x - 6) + 41\n")
    app.get_button("Run").click()
    assert held_routes
    for route in held_routes:
        route.continue_()
    app.page.unroute_all()
    expect(app.wait_until_stopped().result).to_contain_text("41")
