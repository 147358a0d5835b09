"""Routes the shell's requests to sessions, and steps the active session between requests."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from glassbead import labs
from glassbead.errors import InputError
from glassbead.host import dependencies
from glassbead.host.form import get_changed_settings, get_page_controls
from glassbead.host.job_scheduler import JobScheduler
from glassbead.host.request_handlers import answer_query, apply_command, is_command
from glassbead.host.session import Session
from glassbead.inputs.decode import requires_detector
from glassbead.labs.base import Lab
from glassbead.views.layout import encode_json

if TYPE_CHECKING:
    from glassbead.host.protocol import (
        Command,
        ErrorInfo,
        Payload,
        ProgressMessage,
        RequestEnvelope,
        Response,
    )

NO_TICK = -1.0
PRELOAD_DELAY_SECONDS = 1.0
MAX_UNACKNOWLEDGED_FRAMES = 2


class EncodedMessage(NamedTuple):
    text: str
    blobs: Sequence[bytes] = ()


class Host:
    """The sessions of one worker.

    Attributes:
        sandboxed: Whether user code may run in this worker.
        tick_delay: The seconds until `run_tick` has work to do, or NO_TICK.
    """

    def __init__(self, sandboxed: bool = False, preload_modules: Sequence[str] = ()) -> None:
        self.sandboxed = sandboxed
        self.sessions: dict[str, Session] = {}
        self.active_session: Session | None = None
        self.tick_delay = NO_TICK
        self.scheduler = JobScheduler()
        self._preload_modules = list(preload_modules)
        self._last_request_time = 0.0
        self._unacknowledged_frame_count = 0

    def list_required_assets(self, envelope: RequestEnvelope, blobs: Sequence[bytes] = ()) -> list[str]:
        """Return the site's assets that must be installed before `handle_request` gets these arguments."""
        session = self.sessions.get(envelope["lab"])
        changes = get_changed_settings(session.settings) if session else {}
        has_file = bool(session and "file" in session.files)
        assets = dependencies.list_required_assets(envelope, blobs, changes, has_file)
        if any(map(requires_detector, blobs)):
            assets += dependencies.ENCODING_DETECTOR_BUNDLES
        request = envelope["request"]
        if self.sandboxed and (request["type"] == "open" or request["type"] == "change_settings"):
            assets += dependencies.list_user_code_bundles(map(str, request["changes"].values()))
        return list(dict.fromkeys(assets))

    def handle_request(self, envelope: RequestEnvelope, blobs: Sequence[bytes] = ()) -> EncodedMessage:
        """Return the response to a request. Any exception becomes an error that the page can show."""
        lab_name, request = envelope["lab"], envelope["request"]
        self.tick_delay = 0.0
        self._last_request_time = perf_counter()
        payload: Payload = {}
        response_blobs: Sequence[bytes] = ()
        try:
            if is_command(request):
                payload = self._execute_command(lab_name, request, blobs)
            else:
                payload["result"], response_blobs = answer_query(self.sessions.get(lab_name), request, blobs)
        except Exception as error:
            payload = self._handle_error(lab_name, error, save_checkpoint=True)
        response: Response = {
            "type": "response",
            "request_id": envelope["request_id"],
            "lab": lab_name,
            "payload": payload,
        }
        return EncodedMessage(encode_json(response), response_blobs)

    def acknowledge_frames(self) -> None:
        """Record that the shell has drawn every frame that it has received."""
        self._unacknowledged_frame_count = 0
        self.tick_delay = 0.0

    def apply_job_results(self, results: Sequence[bytes]) -> None:
        """Apply the pool's results for the last batch of jobs. An empty `results` means that it failed."""
        session = self.active_session
        if self.scheduler.apply_results(session.player if session else None, results) and session:
            session.frame_dirty = session.checkpoint_dirty = True
        self.tick_delay = 0.0

    def run_tick(self) -> EncodedMessage | None:
        """Step the active session for one time slice. Return a message if a frame or checkpoint is due."""
        self.tick_delay = NO_TICK
        session = self.active_session
        if not session or not session.player:
            return None
        payload: Payload = {}
        blobs: list[bytes] = []
        try:
            self._advance_session(session, payload, blobs)
        except Exception as error:
            # The checkpoint may be what raised, so it is not retried.
            payload.update(self._handle_error(session.lab.name, error, save_checkpoint=False))
        if not payload:
            return None
        message: ProgressMessage = {"type": "progress", "lab": session.lab.name, "payload": payload}
        return EncodedMessage(encode_json(message), blobs)

    def _advance_session(self, session: Session, payload: Payload, blobs: list[bytes]) -> None:
        player = session.active_player
        if not player.running:
            self.scheduler.reset_timer()
        elif not self.scheduler.offload_step(player):
            previous_step_count = player.step_count
            self.tick_delay = player.run_time_slice()
            if player.step_count != previous_step_count or not player.running:
                session.frame_dirty = session.checkpoint_dirty = True
        is_backlogged = player.running and self._unacknowledged_frame_count >= MAX_UNACKNOWLEDGED_FRAMES
        if session.is_frame_due() and not is_backlogged:
            self._unacknowledged_frame_count += 1
            payload.update(_build_frame_payload(session, skip_unchanged_form=True))
        # The final frame of a run is sent first, and its checkpoint in the next tick.
        if session.is_checkpoint_due() and (player.running or "frame" not in payload):
            checkpoint = session.create_checkpoint()
            if checkpoint is not None:
                blobs.append(checkpoint)
            payload["has_checkpoint"] = checkpoint is not None
            payload["playback"] = session.get_playback_state()
        if not player.running:
            self.tick_delay = 0.0 if session.checkpoint_dirty else self._preload_next_module()

    def _preload_next_module(self) -> float:
        """Import one module that a later request may need, if the user is idle. Return the next tick delay."""
        if not self._preload_modules:
            return NO_TICK
        remaining_seconds = self._last_request_time + PRELOAD_DELAY_SECONDS - perf_counter()
        if remaining_seconds > 0:
            return remaining_seconds
        import_module(self._preload_modules.pop(0))
        return 0.0 if self._preload_modules else NO_TICK

    def _execute_command(self, lab_name: str, command: Command, blobs: Sequence[bytes]) -> Payload:
        lab = labs.load_lab(lab_name)
        if command["type"] == "open" or command["type"] == "change_settings":
            self._validate_changes(lab, command["changes"])
        if command["type"] == "open":
            if lab_name in self.sessions:
                self.sessions[lab_name].close()
            self.sessions[lab_name] = Session(lab, command["reduced_motion"])
        session = self.active_session = self.sessions[lab_name]
        apply_command(session, command, blobs)
        return _build_frame_payload(session)

    def _validate_changes(self, lab: Lab, changes: Mapping[str, Any]) -> None:
        controls = get_page_controls(lab.settings_class)
        for name in changes:
            if name not in controls:
                raise InputError(f"The page has no setting named {name!r}.")
            if controls[name].widget == "code" and not self.sandboxed:
                raise InputError(f"The setting {name!r} holds code, which runs only in the sandbox.")

    def _handle_error(self, lab_name: str, error: Exception, save_checkpoint: bool) -> Payload:
        """Pause the lab's session, and return the payload that reports `error`."""
        payload: Payload = {"error": serialise_error(error)}
        self.tick_delay = NO_TICK
        session = self.sessions.get(lab_name)
        if not session:
            return payload
        if session.player:
            session.player.pause()
            session.checkpoint_dirty = save_checkpoint
            if save_checkpoint:
                self.tick_delay = 0.0
        else:
            session.layout.clear_cache()
        payload["playback"] = session.get_playback_state()
        payload["form"] = session.serialise_form()
        payload["task_failed"] = session.player is None
        return payload


def _build_frame_payload(session: Session, skip_unchanged_form: bool = False) -> Payload:
    return {
        "frame": session.render_frame(),
        "playback": session.get_playback_state(),
        "form": session.serialise_form(skip_unchanged_form),
    }


def serialise_error(error: Exception) -> ErrorInfo:
    """Return `error` as the page shows it. An unexpected exception is also logged, with its traceback."""
    if isinstance(error, InputError):
        fixes = [(label, encode_json(dict(changes))) for label, changes in error.suggested_fixes.items()]
        return {"text": str(error), "fixes": fixes}
    if isinstance(error, MemoryError):
        return {"text": "The browser ran out of memory. Use less data, or the command.", "fixes": []}
    import traceback

    traceback.print_exception(error)
    cause = f"{type(error).__name__}: {error}"
    return {"text": f"glassbead had an internal error ({cause}). Your work is kept. Try Reset.", "fixes": []}
