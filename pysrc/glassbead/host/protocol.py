"""The data that the shell and the host exchange as JSON. Both sides are type-checked against this module.

The shell sends one `RequestEnvelope` at a time, with optional blobs, and receives one `Response` with the
same `request_id`. Between requests the host sends `ProgressMessage`s.

This module holds only types. Import it under `TYPE_CHECKING`: MicroPython has no typing module.
"""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from glassbead.labs.base import ImageEncoderDescription

#: The page holds every setting as text, or as a list of texts.
type SettingText = str | list[str]
#: The key and JSON of each part of a frame. The JSON is "" if the part is unchanged.
type FramePatch = Sequence[tuple[str, str]]
type EventKind = Literal["down", "move", "up", "action", "point", "press", "release", "entry"]


class FileReference(TypedDict):
    """The name of a file, and the name of the file input (`slot`) that holds it."""

    slot: str
    name: str


# Commands act on the session of the envelope's lab. Their response has a frame.


class OpenCommand(TypedDict):
    """Replaces the lab's session. The blobs are the files, followed by the checkpoint if there is one."""

    type: Literal["open"]
    changes: dict[str, SettingText]
    #: The changed settings to which `Lab.derive_settings` has not been applied yet.
    unresolved_names: list[str]
    files: list[FileReference]
    step_count: int
    done: bool
    speed: float
    reduced_motion: bool


class PlaybackCommand(TypedDict):
    """A command without arguments. "redraw" makes the session active, and sends its whole frame."""

    type: Literal["run", "pause", "step", "step_back", "stop", "reset", "redraw"]


class SetSpeedCommand(TypedDict):
    type: Literal["set_speed"]
    speed: float


class ChangeSettingsCommand(TypedDict):
    type: Literal["change_settings"]
    changes: dict[str, Any]


class SetFilesCommand(TypedDict):
    """Replaces the files of one file input. There is one blob for each of `file_names`."""

    type: Literal["set_files"]
    input_name: str
    file_names: list[str]


class RotateCommand(TypedDict):
    """Rotates the camera of a 3D chart. The deltas are in figure units."""

    type: Literal["rotate"]
    figure_id: str
    delta_x: float
    delta_y: float


class EventCommand(TypedDict):
    """A `labs.base.Event`. `position` is x, y and the hit radius along each axis, in figure units."""

    type: Literal["event"]
    kind: EventKind
    name: str
    position: NotRequired[list[float]]
    #: The positions of the earlier "move" events that were merged into this one.
    skipped_positions: NotRequired[list[list[float]]]
    values: NotRequired[dict[str, str]]


type Command = (
    OpenCommand
    | PlaybackCommand
    | SetSpeedCommand
    | ChangeSettingsCommand
    | SetFilesCommand
    | RotateCommand
    | EventCommand
)


# Queries change nothing. Their response has a result, and no frame.


class DownloadQuery(TypedDict):
    """The result is a file name, and the blob is the file."""

    type: Literal["download"]
    item: str


class ReadUsageQuery(TypedDict):
    """The result has the lines of code that use each download of the model, by item."""

    type: Literal["read_usage"]


class EditFileQuery(TypedDict):
    """The result is a file name, and the blob is what `Presenter.edit_file` made of the query's blobs."""

    type: Literal["edit_file"]
    edit: dict[str, Any]


class WriteLinkQuery(TypedDict):
    """The result is the link's query string."""

    type: Literal["write_link"]
    include_user_input: bool


class ReadLinkQuery(TypedDict):
    """The result is a `LinkContents`, with one blob for each of its files."""

    type: Literal["read_link"]
    lab_name: str
    query_string: str


class ReadSourceQuery(TypedDict):
    """The result is the path and text of each of the lab's source modules."""

    type: Literal["read_source"]
    lab_name: str


class DecodeTextQuery(TypedDict):
    """The result is the text of the blob."""

    type: Literal["decode_text"]
    file_name: str


class RankLabsQuery(TypedDict):
    """The result is those of `lab_names` that suit the content of the blob, the best first. It is not empty."""

    type: Literal["rank_labs"]
    file_name: str
    lab_names: list[str]


class CreateBackupQuery(TypedDict):
    """The result is a file name, and the blob is the backup."""

    type: Literal["create_backup"]
    records: list[BackupRecord]


class ReadBackupQuery(TypedDict):
    """The result is the `BackupRecord`s in the blob. The response's blobs are those that they index."""

    type: Literal["read_backup"]


type Query = (
    DownloadQuery
    | ReadUsageQuery
    | EditFileQuery
    | WriteLinkQuery
    | ReadLinkQuery
    | ReadSourceQuery
    | DecodeTextQuery
    | RankLabsQuery
    | CreateBackupQuery
    | ReadBackupQuery
)
type Request = Command | Query


class RequestEnvelope(TypedDict):
    request_id: int
    #: The lab whose session the request addresses; "" for a query that needs no session.
    lab: str
    request: Request


class LinkContents(TypedDict):
    changes: dict[str, SettingText]
    files: list[FileReference]


class BackupFile(FileReference):
    #: An index into the backup's blobs.
    id: int


class BackupRecord(TypedDict):
    """One document in a backup. These keys are part of the file format."""

    id: str
    lab: str
    #: When it was saved, in milliseconds since the epoch.
    time: int
    changes: dict[str, SettingText]
    files: list[BackupFile]
    #: An index into the backup's blobs.
    checkpoint: int | None
    steps: int
    done: bool
    query: str


# Messages from the worker.


class PlaybackState(TypedDict):
    running: bool
    done: bool
    can_step_back: bool
    has_model: bool
    progress: float | None
    steps: int


class FormState(TypedDict):
    #: The settings that differ from their defaults.
    changes: dict[str, SettingText]
    hidden: list[str]
    #: The options that depend on the input; None if there is no task to provide them.
    choices: dict[str, list[str]] | None
    #: See `Presenter.get_override_labels`.
    override_labels: dict[str, str]
    #: The query string of a link to these settings.
    query: str


class ErrorInfo(TypedDict):
    text: str
    #: The label of each suggested fix, and its changes to the settings as JSON.
    fixes: list[tuple[str, str]]


class Payload(TypedDict, total=False):
    frame: FramePatch
    playback: PlaybackState
    #: A `FormState` as JSON; "" if it is unchanged.
    form: str
    #: Present if the checkpoint has changed. If it is true, the first blob is the new checkpoint.
    has_checkpoint: bool
    result: Any
    error: ErrorInfo
    #: Whether `error` has left the session without a task.
    task_failed: bool


class Response(TypedDict):
    type: Literal["response"]
    request_id: int
    lab: str
    payload: Payload


class ProgressMessage(TypedDict):
    type: Literal["progress"]
    lab: str
    payload: Payload


class ReadyMessage(TypedDict):
    """Sent by web/worker.js when Python has started."""

    type: Literal["ready"]


class TerminatedMessage(TypedDict):
    """The worker has ended. `reason` is the error that ended it, or "" if the shell did."""

    type: Literal["terminated"]
    reason: str


type WorkerMessage = Response | ProgressMessage | ReadyMessage | TerminatedMessage


# What the build tells the shell about each lab.


class FileInputDescription(TypedDict):
    """See `labs.base.FileInput`."""

    name: str
    label: str
    summary: str
    extensions: Sequence[str]
    multiple: bool
    paste_name: str
    target_setting: str
    live: bool
    max_megabytes: float
    image_encoder: ImageEncoderDescription | None


class ControlDescription(TypedDict):
    """See `tasks.settings.Control`. A bound or step is "" if there is none."""

    name: str
    label: str
    help: str
    type: str
    widget: str
    default: SettingText
    minimum: str
    maximum: str
    step: str
    choices: list[list[str]]
    multiple: bool
    optional: bool
    primary: bool
    live: bool
    file_specific: bool
    private: bool


class Snapshot(TypedDict):
    """What the page shows for a session until its worker responds."""

    frame: FramePatch
    playback: PlaybackState
    hidden: list[str]
    choices: dict[str, list[str]]


class LabSummary(TypedDict):
    """The part of a description that index.html holds, to route a dropped file."""

    name: str
    title: str
    summary: str
    file_inputs: list[FileInputDescription]


class LabDescription(LabSummary):
    lesson: str
    try_this: str
    export_warning: str
    #: Whether the lab's tabs each own a task.
    has_tabs: bool
    controls: list[ControlDescription]
    example: Snapshot
