"""An open document: sends the user's commands to a worker, and applies the worker's messages."""

import json

import js

from shell.dom import Timer, create_blob
from shell.history import Revision
from shell.session_state import AWAITING_CONSENT, CLOSED, CONNECTED, DISCONNECTED, READING_LINK, TRANSITIONS
from shell.view_model import ViewModel
from shell.worker import Worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from glassbead.host.protocol import Command, FormState, OpenCommand, Payload, Query, SettingText
    from shell.document import Attachment, Document
    from shell.history import History
    from shell.lab_schema import LabSchema
    from shell.session_state import State
    from shell.worker import Listener, ListenerMessage

# glassbead's own steps finish within STOP_TIMEOUT_SECONDS even on a slow phone; user code may never finish.
STOP_TIMEOUT_SECONDS = 1.5
SANDBOX_STOP_TIMEOUT_SECONDS = 0.4
PROGRESS_SAVE_DELAY_SECONDS = 1.5


class Session:
    """A state machine: `shell.session_state` describes the values of `state`."""

    def __init__(
        self,
        lab: LabSchema,
        document: Document,
        history: History,
        worker: Worker,
        on_update: Callable[[Session], object],
    ) -> None:
        self.state: State = DISCONNECTED
        self.lab = lab
        self.document = document
        self.history = history
        self.worker = worker
        self.view = ViewModel(document, lab.description["example"])
        self.speed = 1.0
        #: Text that is still being typed. It is in the document, but has not been sent.
        self._draft_changes: dict[str, Any] = {}
        #: The state before the latest event. It joins the history if the event changes the settings.
        self._event_revision: Revision | None = None
        self._was_worker_ready_at_stop = False
        self._deferred_commands: list[tuple[Command, Sequence[Any]]] = []
        self._on_update = on_update
        self._listener: Listener = self._handle_message  # bound once, since the worker compares by identity
        self._stop_timer = Timer(self._handle_stop_timeout)
        document.get_snapshot = self.view.serialise_snapshot

    def is_blocked_by_link(self) -> bool:
        return self.state in (READING_LINK, AWAITING_CONSENT)

    def is_waiting(self) -> bool:
        """Return whether a response from a worker is outstanding."""
        return self.state == READING_LINK or self.worker.has_pending_request(self._listener)

    def has_user_data(self) -> bool:
        """Return whether the document holds anything that the user could not recreate from its settings."""
        document = self.document
        return bool(document.files or document.checkpoint or self.lab.includes_user_input(document.changes))

    def record_revision(self, label: str, can_coalesce: bool = False) -> None:
        """Make the change that follows undoable. A link is not recorded before consent to its code."""
        self._event_revision = None
        if self.state != CLOSED and not self.is_blocked_by_link():
            self.history.push_revision(Revision(self.document, label), can_coalesce)

    def begin_link(self) -> None:
        """Defer commands until `apply_link` is called."""
        self._set_state(READING_LINK)
        self.view.is_frame_stale = True

    def apply_link(self, changes: dict[str, SettingText], files: list[Attachment]) -> None:
        if self.state != READING_LINK:
            return
        document = self.document
        changes.update(document.changes)
        document.changes, document.files = changes, files
        self.document.unresolved_names = set(changes)
        self.view.is_form_dirty = True
        deferred_commands, self._deferred_commands = self._deferred_commands, []
        if self.lab.includes_code(changes):
            # The deferred commands are dropped: a click before the code was shown is not consent.
            self._set_state(AWAITING_CONSENT)
        else:
            self._set_state(DISCONNECTED)
            document.should_persist = bool(changes or files)
            self._connect()
            for command, blobs in deferred_commands:
                self.send_command(command, blobs)
        self._notify_observer()

    def request_frame(self) -> None:
        if self.state == CONNECTED:
            self._post_command({"type": "redraw"})
        else:
            self._connect()

    def send_command(self, command: Command, blobs: Sequence[Any] = ()) -> None:
        if self.state == READING_LINK:
            self._deferred_commands.append((command, blobs))
            return
        if self.state == AWAITING_CONSENT and command["type"] in ("run", "step"):
            self._set_state(DISCONNECTED)
        is_passive = _is_passive(command)
        if self.state != CONNECTED and (is_passive or self.state != DISCONNECTED):
            return
        self.flush_drafts()
        self._connect()
        if not is_passive:
            self._record_command(command)
            self.document.should_persist = True
            self.view.clear_messages()
        if command["type"] == "run":
            self.view.playback["running"] = True
        self._post_command(command, blobs)

    async def run_query(self, query: Query) -> tuple[Any, list[Any]]:
        self.flush_drafts()
        self._connect()
        return await self.worker.run_query(query, lab_name=self.lab.name)

    def set_draft(self, name: str, value: SettingText) -> None:
        """Save text that is still being typed. `flush_drafts`, or the next command, sends it."""
        if name not in self._draft_changes:
            self.record_revision(self.lab.get_labels([name]), can_coalesce=True)
        self._draft_changes[name] = value
        self._record_changes({name: value})

    def flush_drafts(self) -> None:
        if self._draft_changes:
            self.change_settings({})

    def change_settings(self, changes: dict[str, Any]) -> None:
        if any(name not in self._draft_changes for name in changes):
            self.record_revision(self.lab.get_labels(changes), self.lab.is_continuous(changes))
        self._draft_changes.update(changes)
        changes, self._draft_changes = self._draft_changes, {}
        if self.lab.includes_code(changes):
            self._switch_to_sandbox()
        else:
            self._connect()
        self._record_changes(changes)
        if self.is_blocked_by_link():
            return
        self.view.clear_messages()
        if self.state == CONNECTED:
            self._post_command({"type": "change_settings", "changes": changes})
        else:
            self._connect()  # The open command includes the changes.

    def set_files(self, input_name: str, files: list[Attachment]) -> None:
        """Replace the files of one file input, within the same document."""
        self._connect()
        self.record_revision("the change of file")
        document = self.document
        document.files = [file for file in document.files if file.input_name != input_name] + files
        self.send_command(
            {"type": "set_files", "input_name": input_name, "file_names": [file.name for file in files]},
            [file.blob for file in files],
        )
        document.schedule_save()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.send_command({"type": "set_speed", "speed": speed})
        self._notify_observer()

    def stop(self) -> None:
        """Send "stop", and terminate the worker if it has not responded within the timeout."""
        if self.state == CONNECTED:
            self._start_stop_timer()
            self._post_command({"type": "stop"})

    def show_error(self, text: str) -> None:
        self.view.error = {"text": text, "fixes": []}
        self._notify_observer()

    def close(self) -> None:
        """Disconnect from the worker. The caller closes the document, or gives it to another session."""
        self._set_state(CLOSED)
        self._stop_timer.cancel()
        self.worker.remove_listener(self.lab.name, self._listener)
        if self.worker.sandboxed:
            self.worker.terminate()

    def _set_state(self, state: State) -> None:
        if state not in TRANSITIONS[self.state]:
            raise ValueError(f"session state cannot change from {self.state} to {state}")
        self.state = state

    def _notify_observer(self) -> None:
        if self.state != CLOSED:
            self._on_update(self)

    def _record_command(self, command: Command) -> None:
        if command["type"] == "event":
            if command["kind"] in ("down", "action", "entry"):
                label = "the typing" if command["kind"] == "entry" else "the edit"
                self._event_revision = Revision(self.document, label)
        elif command["type"] == "reset" or (command["type"] == "run" and self.view.playback["done"]):
            self.record_revision("Reset" if command["type"] == "reset" else "Run")

    def _record_changes(self, changes: dict[str, Any]) -> None:
        if self.state == CLOSED:
            return
        document = self.document
        self.document.unresolved_names.update(changes)
        for name, value in changes.items():
            document.changes[name] = _format_setting(value)
        if self.lab.requires_restart(changes):
            document.clear_progress(keep_checkpoint=self.lab.description["has_tabs"])
        document.should_persist = not self.is_blocked_by_link()
        document.schedule_save()

    def _connect(self) -> None:
        """Open the document in a worker, if the state is DISCONNECTED."""
        if self.state != DISCONNECTED:
            return
        document = self.document
        if self.lab.includes_code(document.changes):
            self._switch_to_sandbox()
        self._set_state(CONNECTED)
        command: OpenCommand = {
            "type": "open",
            "changes": dict(document.changes),
            "unresolved_names": list(self.document.unresolved_names),
            "files": [{"slot": file.input_name, "name": file.name} for file in document.files],
            "step_count": document.step_count,
            "done": document.done,
            "speed": self.speed,
            "reduced_motion": js.matchMedia("(prefers-reduced-motion: reduce)").matches,
        }
        blobs = [file.blob for file in document.files]
        if document.checkpoint:
            blobs.append(document.checkpoint)
        self._post_command(command, blobs)

    def _switch_to_sandbox(self) -> None:
        """Give this session a sandboxed worker of its own, which holds no other document."""
        if self.worker.sandboxed:
            return
        if self.state == CONNECTED:
            self.worker.remove_listener(self.lab.name, self._listener)
            self.worker.send_request(self.lab.name, {"type": "pause"})
            self._set_state(DISCONNECTED)
        if self.state == DISCONNECTED:
            self.worker = Worker(sandboxed=True)

    def _post_command(self, command: Command, blobs: Sequence[Any] = ()) -> None:
        self.worker.send_request(self.lab.name, command, blobs, self._listener)
        self._notify_observer()

    def _handle_message(self, message: ListenerMessage, blobs: list[Any]) -> None:
        if message["type"] == "terminated":
            self._handle_termination(message["reason"])
            return
        if message["type"] == "response":
            self.worker.progress_listeners[self.lab.name] = self._listener
            if self._stop_timer.is_pending() and not self._list_requests_from_stop():
                self._stop_timer.cancel()
        payload = message["payload"]
        if "error" in payload and "playback" not in payload and self.state == CONNECTED:
            self._set_state(DISCONNECTED)  # The worker rejected the open command, so it has no session.
        self.view.apply_payload(payload)
        self._update_document(payload, blobs)
        if message["type"] == "progress" and self.view.playback["running"]:
            self.document.schedule_save(PROGRESS_SAVE_DELAY_SECONDS)
        else:
            self.document.schedule_save()
        self._notify_observer()

    def _update_document(self, payload: Payload, blobs: list[Any]) -> None:
        document = self.document
        # While a restart is unresolved, any checkpoint that arrives belongs to the previous settings.
        if "has_checkpoint" in payload and not self.lab.requires_restart(self.document.unresolved_names):
            document.checkpoint = create_blob(blobs[0]) if payload["has_checkpoint"] else None
        if self.is_waiting() or self._draft_changes:
            return  # The payload predates the user's latest change.
        if payload.get("form"):
            form: FormState = json.loads(payload["form"])
            if (revision := self._event_revision) and revision.changes != form["changes"]:
                self._event_revision = None
                self.history.push_revision(revision, can_coalesce=revision.label == "the typing")
            document.changes = dict(form["changes"])
            document.query_string = str(form["query"])
            self.document.unresolved_names = set()
            self.view.apply_form(form)
        if not self.view.is_frame_stale:
            document.step_count = self.view.playback["steps"]
            document.done = self.view.playback["done"]

    def _handle_termination(self, reason: str) -> None:
        self._stop_timer.cancel()
        if self.state == CONNECTED:
            self._set_state(DISCONNECTED)
        self.view.playback["running"] = False
        if reason:
            self.show_error(reason)
        self._notify_observer()

    def _handle_stop_timeout(self) -> None:
        """Terminate the worker, and send the commands that were queued behind "stop" to a new one."""
        if not self._was_worker_ready_at_stop:  # Python's start-up does not count towards the timeout.
            self._start_stop_timer()
            return
        requests = self._list_requests_from_stop()
        if not requests:
            return
        commands = [request for request in requests[1:] if not _is_passive(request)]
        if self.lab.requires_restart(self.document.unresolved_names):
            self.view.is_frame_stale = True
        self.worker.terminate()
        if not commands or commands[-1]["type"] == "stop":
            self.view.notice = "Stopped by force, as it was not answering. Your input and progress are kept."
            return
        self._connect()
        for command in commands:
            if command["type"] not in ("change_settings", "set_files", "stop"):  # The document has those.
                self._post_command(command)

    def _start_stop_timer(self) -> None:
        self._was_worker_ready_at_stop = self.worker.is_ready
        self._stop_timer.start(
            SANDBOX_STOP_TIMEOUT_SECONDS if self.worker.sandboxed else STOP_TIMEOUT_SECONDS
        )

    def _list_requests_from_stop(self) -> list[Any]:
        """Return the first unanswered "stop" and the commands after it; [] if there is none."""
        requests = self.worker.list_requests(self._listener)
        request_types = [request["type"] for request in requests]
        return requests[request_types.index("stop") :] if "stop" in request_types else []


def _is_passive(command: Command) -> bool:
    """Return whether `command` leaves the document unchanged, so that it does not justify opening it."""
    if command["type"] == "event":
        return command["kind"] == "point"
    return command["type"] in ("redraw", "pause", "rotate", "set_speed")


def _format_setting(value: Any) -> SettingText:
    if isinstance(value, (str, list)):
        return value
    return "" if value is None else json.dumps(value)
