"""A document: the settings, files and progress of one piece of work in one lab, saved automatically."""

import asyncio
import time

import js

from shell import store
from shell.dom import Timer, format_error, get_element, run_in_background, show_warning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from glassbead.host.protocol import SettingText

SAVE_DELAY_SECONDS = 0.15
# The key names the build, so that a snapshot from another build, whose format may differ, is not read.
SNAPSHOT_KEY = "frame " + get_element("version").textContent

_unsaved_documents: set[Document] = set()


class Attachment:
    """A user's file in one of a lab's file inputs."""

    def __init__(self, input_name: str, name: str, blob: Any, file_id: str = "") -> None:
        self.input_name = input_name
        self.name = name
        self.blob = blob
        self.id = file_id or store.generate_id()


class Document:
    def __init__(
        self,
        lab_name: str,
        changes: dict[str, SettingText] | None = None,
        files: list[Attachment] | None = None,
    ) -> None:
        self.id = store.generate_id()
        self.lab_name = lab_name
        self.changes = changes or {}
        self.files = files or []
        self.checkpoint: Any = None
        self.step_count = 0
        self.done = False
        self.query_string = ""
        #: The changed settings for which the worker has not yet returned the derived changes.
        self.unresolved_names: set[str] = set()
        #: Returns the last frame as JSON, or "" if there is none.
        self.get_snapshot: Callable[[], str] = lambda: ""
        #: Returns the undo history as values for the store, by key.
        self.collect_history_blobs: Callable[[], dict[str, Any]] = dict
        #: The values that the store held when the document was loaded, by key.
        self.loaded_blobs: dict[str, Any] = {}
        #: False until the user changes something: a lab that was only viewed is not saved.
        self.should_persist = False
        self._revision = 0
        self._stored_blobs: dict[str, Any] = {}
        self._lock_releaser: Any = None
        self._is_saving = False
        #: Whether there is a change, other than a running task's progress, that no save has picked up.
        self._is_dirty = False
        self._save_timer = Timer(self._start_save)

    def clear_progress(self, keep_checkpoint: bool) -> None:
        """A checkpoint of several tabs is kept: the worker drops each part that does not match the settings."""
        if not keep_checkpoint:
            self.checkpoint = None
        self.step_count = 0
        self.done = False

    def schedule_save(self, delay_seconds: float = SAVE_DELAY_SECONDS) -> None:
        if self.should_persist:
            self._save_timer.start(delay_seconds)
            if delay_seconds <= SAVE_DELAY_SECONDS:
                self._set_dirty(True)

    def flush_save(self) -> None:
        """Start a scheduled save now."""
        if self._save_timer.is_pending():
            self._start_save()

    async def wait_until_saved(self) -> None:
        while self._is_saving or self._save_timer.is_pending():
            if not self._is_saving:
                self._start_save()
            await asyncio.sleep(0.01)

    def take_over_record(self, other: Document) -> None:
        """Make the next save overwrite `other`, unless `other` is being saved now."""
        if other._is_saving:
            return
        other._save_timer.cancel()
        other.should_persist = False
        other._set_dirty(False)
        self.id, self._revision, self._stored_blobs = other.id, other._revision, other._stored_blobs
        self._lock_releaser, other._lock_releaser = other._lock_releaser, None
        other.id, other._revision, other._stored_blobs = store.generate_id(), 0, {}  # Undo may reopen it.

    def close(self) -> None:
        """Start any scheduled save, and release the lock."""
        self.flush_save()
        if self._lock_releaser:
            self._lock_releaser()
        self._lock_releaser = None

    async def reacquire_lock(self) -> None:
        """Lock a closed document again. If another tab has it open, changes are saved as a copy."""
        await self.wait_until_saved()
        if self._revision and not self._lock_releaser:
            self._lock_releaser = await store.acquire_lock(self.id)
            if not self._lock_releaser:
                self.id, self._revision, self._stored_blobs = store.generate_id(), 0, {}

    def _set_dirty(self, is_dirty: bool) -> None:
        self._is_dirty = is_dirty
        self._publish_save_state()

    def _publish_save_state(self) -> None:
        """Set `data-unsaved` on the body while any document has changes that are not in the store."""
        if self._is_dirty or self._is_saving:
            _unsaved_documents.add(self)
        else:
            _unsaved_documents.discard(self)
        js.document.body.toggleAttribute("data-unsaved", bool(_unsaved_documents))

    def _start_save(self) -> None:
        self._save_timer.cancel()
        if self._is_saving:
            self.schedule_save()
        else:
            self._is_saving = True
            self._set_dirty(False)
            run_in_background(self._write_to_store())

    def _build_record(self) -> store.Record:
        return {
            "format": store.FORMAT_VERSION,
            "id": self.id,
            "revision": self._revision,
            "lab": self.lab_name,
            "time": time.time_ns() // 10**6,
            "changes": self.changes,
            "files": [{"slot": file.input_name, "name": file.name, "id": file.id} for file in self.files],
            "checkpoint": store.CHECKPOINT_KEY if self.checkpoint else None,
            "steps": self.step_count,
            "done": self.done,
            "query": self.query_string,
        }

    async def _write_to_store(self) -> None:
        blobs = self.collect_history_blobs()
        blobs.update({file.id: file.blob for file in self.files})
        blobs[SNAPSHOT_KEY] = self.get_snapshot()
        if self.checkpoint:
            blobs[store.CHECKPOINT_KEY] = self.checkpoint
        previous_id = self.id if self._revision else None
        try:
            self.id, self._revision = await store.write_record(
                self._build_record(), blobs, self._stored_blobs
            )
            self._stored_blobs = blobs
            if self.id != previous_id:
                self._lock_releaser = await store.acquire_lock(self.id)
            store.set_current_id(self.lab_name, self.id)
        except Exception as error:
            cause = "is full" if "Quota" in str(error.args) else "refused it (" + format_error(error) + ")"
            show_warning(
                f"Your work is not being saved, because this browser's storage {cause}. "
                "You can continue, but download your model before you close the page."
            )
        finally:
            self._is_saving = False
            self._publish_save_state()


async def load_document(record: store.Record) -> Document:
    blobs = await store.read_blobs(record["id"])
    files = [
        Attachment(file["slot"], file["name"], blobs[file["id"]], file["id"]) for file in record["files"]
    ]
    document = Document(record["lab"], record["changes"], files)
    document.checkpoint = blobs.get(store.CHECKPOINT_KEY)
    document.loaded_blobs = blobs
    document.step_count = record["steps"]
    document.done = record["done"]
    document.query_string = record["query"]
    document.get_snapshot = lambda: blobs.get(SNAPSHOT_KEY, "")
    document._lock_releaser = await store.acquire_lock(record["id"])
    if document._lock_releaser:  # Otherwise another tab has it open, and changes are saved as a copy.
        document.id, document._revision, document._stored_blobs = record["id"], record["revision"], blobs
    return document


async def find_record(lab_name: str, document_id: str) -> store.Record | None:
    """Return the record of a document in a lab, or None if there is none that this version can read."""
    try:
        records = await store.list_records()
    except Exception:  # `load_latest_document` reports the cause.
        return None
    for record in records:
        if (record["lab"], record["id"]) == (lab_name, document_id) and record[
            "format"
        ] <= store.FORMAT_VERSION:
            return record
    return None


async def load_latest_document(lab_name: str) -> Document:
    """Return this browser tab's current document in a lab, or else the last saved one, or else a new one."""
    try:
        records = [record for record in await store.list_records() if record["lab"] == lab_name]
        current_id = store.get_current_id(lab_name)
        candidates = [record for record in records if record["id"] == current_id] or records
        if candidates and candidates[0]["format"] <= store.FORMAT_VERSION:
            return await load_document(candidates[0])
        if candidates:
            show_warning(
                "Your last work here was saved by a newer glassbead. It is untouched; update to open it."
            )
    except Exception as error:
        cause = format_error(error)
        show_warning(f"Saved work cannot be read in this browser ({cause}). You can continue without it.")
    return Document(lab_name)
