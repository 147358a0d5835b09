"""What the lab page shows for a session: the frame, the playback state, the form's options and any message.

A sandboxed worker runs user code, so the values that it sends are converted to their types here.
"""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from glassbead.host.protocol import ErrorInfo, FormState, FramePatch, Payload, PlaybackState, Snapshot
    from shell.document import Document


class ViewModel:
    def __init__(self, document: Document, example: Snapshot) -> None:
        """Start from the document's last frame, or else the example's, until the worker sends one."""
        snapshot_json = document.get_snapshot()
        snapshot: Snapshot = json.loads(snapshot_json) if snapshot_json else example
        self.part_keys: list[str] = []
        self.part_json: dict[str, str] = {}
        self.playback = _copy_playback_state(snapshot["playback"])
        self.playback["running"] = False
        self.hidden_settings = snapshot["hidden"]
        self.choices = snapshot["choices"] if snapshot_json or not document.files else {}
        #: Whether the frame was rendered from other input than the document's.
        self.is_frame_stale = not snapshot_json and bool(document.changes or document.files)
        self.is_form_dirty = True
        self.override_labels: dict[str, str] = {}
        self.error: ErrorInfo | None = None
        self.notice = ""
        self._apply_patch(snapshot["frame"])

    def apply_payload(self, payload: Payload) -> None:
        if "error" in payload:
            self.error = payload["error"]
        if payload.get("task_failed"):
            self.is_frame_stale = True
        if "frame" in payload:
            self.is_frame_stale = False
            self._apply_patch(payload["frame"])
        if "playback" in payload:
            self.playback = _copy_playback_state(payload["playback"])

    def keep_frame(self, other: ViewModel) -> None:
        """Show the frame and form of `other`, marked as stale, until the worker sends new ones."""
        self.part_keys, self.part_json = other.part_keys, other.part_json
        self.hidden_settings, self.choices = other.hidden_settings, other.choices
        self.is_frame_stale = True

    def apply_form(self, form: FormState) -> None:
        self.hidden_settings = list(form["hidden"])
        self.override_labels = dict(form["override_labels"])
        if form["choices"] is not None:
            self.choices = dict(form["choices"])
        self.is_form_dirty = True

    def clear_messages(self) -> None:
        self.error = None
        self.notice = ""

    def serialise_snapshot(self) -> str:
        """Return the `Snapshot` as JSON, or "" if the frame is stale."""
        if self.is_frame_stale:
            return ""
        snapshot: Snapshot = {
            "frame": [(key, self.part_json[key]) for key in self.part_keys],
            "playback": self.playback,
            "hidden": self.hidden_settings,
            "choices": self.choices,
        }
        return json.dumps(snapshot)

    def _apply_patch(self, patch: FramePatch) -> None:
        self.part_json = {key: text or self.part_json.get(key, "") for key, text in patch}
        self.part_keys = [key for key, _ in patch if self.part_json[key]]


def _copy_playback_state(playback: PlaybackState) -> PlaybackState:
    return {
        "running": bool(playback["running"]),
        "done": bool(playback["done"]),
        "can_step_back": bool(playback["can_step_back"]),
        "has_model": bool(playback["has_model"]),
        "progress": float(playback["progress"] or 0),
        "steps": int(playback["steps"]),
    }
