"""Every lab through the worker's side of the page, without a browser."""

import csv
import io
import json
import zipfile

import pytest

from glassbead import labs
from glassbead.host.dispatcher import Host
from glassbead.host.form import get_page_controls
from glassbead.models.base import load_model

OPEN_DEFAULTS = {
    "changes": {},
    "unresolved_names": [],
    "files": [],
    "step_count": 0,
    "done": False,
    "speed": 1.0,
    "reduced_motion": False,
}


class HostClient:
    """Sends requests for one lab, and applies each frame patch as the shell does."""

    def __init__(self, lab_name, sandboxed=True):
        self.lab_name = lab_name
        self.host = Host(sandboxed)
        self.part_json = {}

    def send_request(self, request_type, blobs=(), **arguments):
        request = {"type": request_type, **(OPEN_DEFAULTS if request_type == "open" else {}), **arguments}
        message = self.host.handle_request({"request_id": 7, "lab": self.lab_name, "request": request}, blobs)
        response = json.loads(message.text)
        assert (response["type"], response["request_id"]) == ("response", 7)
        payload = response["payload"] | {"blobs": message.blobs}
        if "frame" in payload:
            self.part_json = {key: text or self.part_json[key] for key, text in payload["frame"]}
        return payload

    def run_request(self, request_type, blobs=(), **arguments):
        """Send a request that must succeed."""
        payload = self.send_request(request_type, blobs, **arguments)
        assert "error" not in payload, payload["error"]
        return payload

    def download_item(self, item):
        return self.run_request("download", item=item)["blobs"][0]


def iterate_tabs():
    for lab_name in labs.LAB_SUMMARIES:
        yield lab_name, {}
        for control in get_page_controls(labs.load_lab(lab_name).settings_class).values():
            if control.widget == "tabs":
                yield from (
                    (lab_name, {control.name: tab}) for tab in control.choices if tab != control.default
                )


@pytest.mark.parametrize(("lab_name", "changes"), list(iterate_tabs()), ids=str)
def test_tab_renders_steps_back_and_exports(lab_name, changes):
    client = HostClient(lab_name)
    client.run_request("open", changes=changes, unresolved_names=list(changes))
    client.run_request("reset")
    assert all(json.loads(client.part_json["parts"]))
    assert json.loads(client.part_json["story"])
    assert "result.0" in client.part_json
    if not client.run_request("step")["playback"]["done"]:
        task = client.host.active_session.active_player.task
        expected_result = json.dumps(task.get_result(), default=str)
        assert client.run_request("step")["playback"]["steps"] == 2
        assert client.run_request("step_back")["playback"]["steps"] == 1
        assert json.dumps(task.get_result(), default=str) == expected_result
    views = map(json.loads, client.part_json.values())
    assert all(view["alt"] for view in views if "strokes" in view and "alt" in view)
    csv_text = client.download_item("numbers").decode("utf-8-sig")
    assert len({len(row) for row in csv.reader(io.StringIO(csv_text))}) == 1
    if client.run_request("stop")["playback"]["has_model"]:
        model = load_model(client.download_item("model"))
        source = client.download_item("js")
        if zipfile.is_zipfile(io.BytesIO(source)):
            source = zipfile.ZipFile(io.BytesIO(source)).read("model.js")
        assert source.decode() == model.export("js")


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_read_source_returns_every_source_module(lab_name):
    files = HostClient(lab_name).run_request("read_source", lab_name=lab_name)["result"]
    assert len(files) == len(labs.load_lab(lab_name).source_modules) > 0
    assert all(compile(source, path, "exec") for path, source in files)


def test_step_back_after_unthrottled_run_replays_to_previous_step():
    running_client, stepping_client = HostClient("fit"), HostClient("fit")
    for client in (running_client, stepping_client):
        client.run_request("open", changes={"stage": "descent"}, speed=0)
    running_client.run_request("run")
    while running_client.host.active_session.active_player.running:
        running_client.host.run_tick()
    running_client.run_request("redraw")
    for _ in range(running_client.run_request("step_back")["playback"]["steps"]):
        stepping_client.run_request("step")
    assert stepping_client.host.active_session.active_player.step_count > 10
    assert running_client.part_json == stepping_client.part_json


def test_unsandboxed_host_rejects_code(tmp_path):
    marker_path = tmp_path / "executed"
    changes = {"code": f"open({str(marker_path)!r}, 'w').close()\ndef cost(x=(0, 1)): return x"}
    client = HostClient("optimise", sandboxed=False)
    assert (
        "sandbox" in client.send_request("open", changes=changes, unresolved_names=["code"])["error"]["text"]
    )
    client.run_request("open")
    assert "sandbox" in client.send_request("change_settings", changes=changes)["error"]["text"]
    assert not marker_path.exists()


def test_session_recovers_from_invalid_input():
    client = HostClient("fit")
    payload = client.send_request("open", [b""], files=[{"slot": "file", "name": "empty.csv"}])
    assert payload["task_failed"]
    assert "empty" in payload["error"]["text"]
    client.run_request(
        "set_files", [b"x,y\n1,3\n2,5\n3,7\n4,9\n"], input_name="file", file_names=["line.csv"]
    )
    assert "at most" in client.send_request("change_settings", changes={"degree": "999"})["error"]["text"]
    assert client.host.active_session.settings.degree == 1
