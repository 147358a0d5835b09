"""Seeded random walks through every lab's settings, buttons and figures, without a browser.

GLASSBEAD_WALK_STEPS sets the length of each walk, and GLASSBEAD_WALK_SEED selects another walk.
"""

import json
import random

import pytest

from glassbead import labs
from glassbead.host.form import describe_control, get_page_controls
from glassbead.views.layout.scales import WIDTH as FIGURE_WIDTH
from tests.host.test_dispatcher import HostClient
from tests.random_walk import FLAG_PATTERN, WALK_SEED, choose_value, get_walk_length

DEFAULT_STEP_COUNT = 40
PLAYBACK_COMMANDS = ("run", "run", "pause", "step", "step", "step_back", "stop", "reset")


class HostWalker(HostClient):
    def __init__(self, lab_name):
        super().__init__(lab_name)
        self.lab = labs.load_lab(lab_name)
        self.controls = get_page_controls(self.lab.settings_class)
        self.rng = random.Random(f"{lab_name} {WALK_SEED}")
        self.form = {}
        self.send_checked("open")

    @property
    def session(self):
        return self.host.active_session

    def check_payload(self, payload):
        error_text = payload.get("error", {}).get("text", "")
        assert "internal error" not in error_text
        assert not FLAG_PATTERN.search(error_text)
        if payload.get("form"):
            self.form = json.loads(payload["form"])
        if "frame" in payload:
            assert {"stage.0", "result.0"} <= self.part_json.keys()
            for view in self.list_views():
                if view["type"] == "picture":
                    assert view["strokes"] or view.get("axes")
                else:
                    assert not FLAG_PATTERN.search(str(view))

    def send_checked(self, request_type, blobs=(), **arguments):
        print(request_type, arguments)  # pytest shows the walk if it fails.
        payload = self.send_request(request_type, blobs, **arguments)
        self.check_payload(payload)
        return payload

    def run_tick(self):
        self.host.acknowledge_frames()
        if message := self.host.run_tick():
            payload = json.loads(message.text)["payload"]
            if "frame" in payload:
                self.part_json = {key: text or self.part_json[key] for key, text in payload["frame"]}
            self.check_payload(payload)

    def list_views(self, view_type=None):
        views = [json.loads(text) for key, text in self.part_json.items() if "." in key]
        return [view for view in views if view_type in (None, view["type"])]

    def change_setting(self):
        controls = [
            control
            for name, control in self.controls.items()
            if name not in self.form["hidden"] and control.widget not in ("hidden", "code")
        ]
        [control] = self.rng.choices(controls, [5 if item.widget == "tabs" else 1 for item in controls])
        dynamic_choices = (self.form["choices"] or {}).get(control.name, [])
        value = choose_value(self.rng, describe_control(control), dynamic_choices)
        if self.send_checked("change_settings", changes={control.name: value}).get("task_failed"):
            self.send_checked("change_settings", changes={control.name: describe_control(control)["default"]})

    def send_playback_command(self):
        self.send_checked(self.rng.choice(PLAYBACK_COMMANDS))

    def click_button(self):
        buttons = [button[1:3] for view in self.list_views("buttons") for button in view["buttons"]]
        buttons += [(action, "") for view in self.list_views() for action in view.get("actions", ())]
        if buttons:
            action, changes_json = self.rng.choice(buttons)
            if changes_json:
                self.send_checked("change_settings", changes=json.loads(changes_json))
            if action:
                self.send_checked("event", kind="action", name=action)

    def drag_in_figure(self):
        if figures := [view for view in self.list_views("picture") if view["touch"] in ("click", "drag")]:
            figure = self.rng.choice(figures)
            for kind in ["down"] if figure["touch"] == "click" else ["down", "move", "up"]:
                x, y = (self.rng.uniform(0, size) for size in (FIGURE_WIDTH, figure["height"]))
                self.send_checked("event", kind=kind, name=figure["id"], position=[x, y, 30, 30])
                self.run_tick()

    def press_key(self):
        if bindings := json.loads(self.part_json["keys"]):
            key, _ = self.rng.choice(bindings)
            for kind in ("press", "release"):
                self.send_checked("event", kind=kind, name=key)

    def download_random_item(self):
        self.send_checked("download", item=self.rng.choice(["numbers", "js", "py", "model"]))

    def reopen_from_checkpoint(self):
        """Open the saved form of the session, as a reload or Undo does."""
        if not self.session.player:
            return
        playback = self.send_checked("pause")["playback"]
        expected_changes, checkpoint = self.form["changes"], self.session.create_checkpoint()
        step_count = playback["steps"] if checkpoint else min(playback["steps"], 3)
        blobs = [checkpoint] if checkpoint else []
        assert "error" not in self.send_checked(
            "open", blobs, changes=expected_changes, step_count=step_count
        )
        assert self.form["changes"] == expected_changes

    def visit_another_tab(self):
        """Check that a Reset in another tab leaves this tab's result unchanged."""
        name = self.lab.tab_setting
        if not name or name in self.form["hidden"] or not self.session.player:
            return
        self.send_checked("pause")
        tab_name, task = self.session.tabs.active_name, self.session.player.task
        expected_result = json.dumps(task.get_result(), default=str)
        other_name = self.rng.choice([choice for choice in self.controls[name].choices if choice != tab_name])
        self.send_checked("change_settings", changes={name: other_name})
        self.send_checked("reset")
        self.send_checked("change_settings", changes={name: tab_name})
        assert json.dumps(self.session.active_player.task.get_result(), default=str) == expected_result

    def take_step(self):
        action_weights = {
            self.change_setting: 5,
            self.send_playback_command: 5,
            self.click_button: 3,
            self.drag_in_figure: 2,
            self.press_key: 1,
            self.download_random_item: 1,
            self.reopen_from_checkpoint: 1,
            self.visit_another_tab: 1,
        }
        [action] = self.rng.choices(list(action_weights), action_weights.values())
        action()
        self.run_tick()


@pytest.mark.slow
@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_random_walk_has_no_internal_error_blank_figure_or_lost_result(lab_name):
    walker = HostWalker(lab_name)
    for _ in range(get_walk_length(DEFAULT_STEP_COUNT)):
        walker.take_step()


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_page_controls_name_no_flag(lab_name):
    controls = get_page_controls(labs.load_lab(lab_name).settings_class)
    assert [name for name, control in controls.items() if FLAG_PATTERN.search(control.help)] == []
