"""The effect of each command, and the result of each query. `protocol` defines their arguments."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeIs, assert_never

from glassbead import labs
from glassbead.errors import InputError
from glassbead.host.session import Session
from glassbead.inputs.file import File

if TYPE_CHECKING:
    from glassbead.host.protocol import Command, LinkContents, OpenCommand, Query, Request

COMMAND_TYPES = {
    *("open", "set_speed", "change_settings", "set_files", "rotate", "event"),
    *("run", "pause", "step", "step_back", "stop", "reset", "redraw"),
}
BACKUP_FILE_NAME = "glassbead-work.zip"


def is_command(request: Request) -> TypeIs[Command]:
    return request["type"] in COMMAND_TYPES


def apply_command(session: Session, command: Command, blobs: Sequence[bytes]) -> None:
    match command["type"]:
        case "open":
            _restore_session(session, command, blobs)
        case "redraw":
            session.layout.clear_cache()
        case "run":
            player = (
                session.restart_task(autorun=False)
                if session.active_player.task.done
                else session.active_player
            )
            player.play()
        case "pause":
            session.active_player.pause()
        case "step":
            session.active_player.step()
            session.checkpoint_dirty = True
        case "step_back":
            session.active_player.step_back()
            session.checkpoint_dirty = True
        case "stop":
            session.active_player.pause()
            session.active_player.task.stop()
            session.checkpoint_dirty = True
        case "reset":
            session.restart_task(autorun=False)
        case "set_speed":
            session.speed = session.active_player.speed = command["speed"]
            session.active_player.unthrottled = False
        case "change_settings":
            session.change_settings(command["changes"])
        case "set_files":
            files = [File(name, data) for name, data in zip(command["file_names"], blobs, strict=True)]
            session.set_files(command["input_name"], files)
        case "rotate":
            session.layout.viewports.rotate_camera(
                command["figure_id"], command["delta_x"], command["delta_y"]
            )
        case "event":
            position, values = command.get("position", ()), command.get("values", {})
            if session.active_player.presenter.needs_every_move:
                for skipped_position in command.get("skipped_positions", ()):
                    session.dispatch_event("move", command["name"], skipped_position, {})
            session.dispatch_event(command["kind"], command["name"], position, values)
        case unknown_type:
            assert_never(unknown_type)


def answer_query(
    session: Session | None, query: Query, blobs: Sequence[bytes]
) -> tuple[Any, Sequence[bytes]]:
    """Return the result of `query`, and the blobs of its response."""
    match query["type"]:
        case "download":
            return _build_download(_require_session(session), query["item"])
        case "read_usage":
            from glassbead.labs.downloads import build_usage_examples

            session = _require_session(session)
            return build_usage_examples(session.active_player.presenter, session.lab.name), []
        case "edit_file":
            file = _require_session(session).active_player.presenter.edit_file(query["edit"], blobs)
            return file.name, [file.data]
        case "write_link":
            return _write_link(_require_session(session), query["include_user_input"]), []
        case "read_link":
            return _read_link(query["lab_name"], query["query_string"])
        case "read_source":
            return _read_source_files(query["lab_name"]), []
        case "decode_text":
            from glassbead.inputs.decode import decode_file

            if query["file_name"].lower().endswith((".xlsx", ".xls", ".ods")):  # A setting holds only text.
                from base64 import b64encode

                return f"data:;base64,{b64encode(blobs[0]).decode()}", []
            return decode_file(File(query["file_name"], blobs[0])), []
        case "rank_labs":
            return rank_labs(query["lab_names"], File(query["file_name"], blobs[0])), []
        case "create_backup":
            from glassbead.host.backup import pack_backup

            return BACKUP_FILE_NAME, [pack_backup(query["records"], blobs)]
        case "read_backup":
            from glassbead.host.backup import unpack_backup

            return unpack_backup(blobs[0])
        case unknown_type:
            assert_never(unknown_type)


def _restore_session(session: Session, command: OpenCommand, blobs: Sequence[bytes]) -> None:
    file_count = len(command["files"])
    for reference, data in zip(command["files"], blobs, strict=False):
        session.files.setdefault(reference["slot"], []).append(File(reference["name"], data))
    session.speed = command["speed"]
    # A saved document already includes the changes that were derived from its resolved changes.
    resolved_changes = dict(command["changes"])
    unresolved_changes = {
        name: resolved_changes.pop(name) for name in command["unresolved_names"] if name in resolved_changes
    }
    session.settings = session.settings.with_changes(resolved_changes)
    session.settings = session.lab.resolve_settings(session.settings, unresolved_changes)
    checkpoint = blobs[file_count] if len(blobs) > file_count else None
    session.restore_progress(checkpoint, command["step_count"], command["done"])


def _require_session(session: Session | None) -> Session:
    if session is None:
        raise LookupError("the query needs a session, but its lab is not open")
    return session


def _build_download(session: Session, item: str) -> tuple[str, list[bytes]]:
    from glassbead.labs.downloads import build_download

    file_name, data = build_download(session.active_player.presenter, item, session.lab.name)
    return file_name, [data]


def _write_link(session: Session, include_user_input: bool) -> str:
    from glassbead.host.links import FORMAT_VERSION, write_query

    query_string = write_query(session.lab, session.settings, session.files, include_user_input)
    # A link without a query string would open the recipient's own latest document in that lab.
    return query_string or f"v={FORMAT_VERSION}"


def _read_link(lab_name: str, query_string: str) -> tuple[LinkContents, list[bytes]]:
    from glassbead.host.links import read_query

    changes, files = read_query(labs.load_lab(lab_name), query_string)
    contents: LinkContents = {
        "changes": changes,
        "files": [{"slot": input_name, "name": file.name} for input_name, file in files],
    }
    return contents, [file.data for _, file in files]


def _read_source_files(lab_name: str) -> list[tuple[str, str]]:
    """Return the path and text of the lab's source modules, from the files that this worker runs."""
    specs = map(find_spec, labs.load_lab(lab_name).source_modules)
    paths = [Path(spec.origin) for spec in specs if spec and spec.origin]
    return [(path.as_posix().rpartition("glassbead/")[2], path.read_text(encoding="utf-8")) for path in paths]


def rank_labs(lab_names: Sequence[str], file: File) -> list[str]:
    """Return the labs that suit `file`, the best first. See `Lab.score_file_match`."""
    scores = {name: _score_file_match(name, file) for name in lab_names}
    ranked_names = sorted(filter(scores.get, lab_names), key=lambda name: -(scores[name] or 0))
    return (
        [name for name in lab_names if scores[name] == 1]
        or ranked_names
        or [name for name in lab_names if scores[name] is None]
        or [lab_names[0]]  # This lab reports what is wrong with the file.
    )


def _score_file_match(lab_name: str, file: File) -> float | None:
    score_file_match = labs.load_lab(lab_name).score_file_match
    try:
        return score_file_match(file) if score_file_match else None
    except InputError:
        return 0.0
