"""A lab's undo history: the states of its documents before each change.

The latest revisions of a document are also stored among its blobs, so that they survive a reload.
"""

import json
import time

from shell.document import Attachment
from shell.store import generate_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shell.document import Document

MAX_REVISION_COUNT = 100
#: Changes with the same label within this interval, such as the moves of a slider, are undone together.
COALESCE_INTERVAL_MS = 1000
#: The label of the revision that is recorded when another document replaces its own. It is not stored.
DOCUMENT_CHANGE_LABEL = "the change of input"
#: The limits on each of a document's two stored stacks.
MAX_STORED_REVISION_COUNT = 20
MAX_STORED_BYTES = 20_000_000
STACK_KEYS = ("undo stack", "redo stack")


class Revision:
    """The state of `document` before the change that `label` names. It shares the document's blobs."""

    def __init__(self, document: Document, label: str) -> None:
        self.document = document
        self.label = label
        self.changes = dict(document.changes)
        self.files = list(document.files)
        self.checkpoint = document.checkpoint
        self.step_count = document.step_count
        self.done = document.done
        self.query_string = document.query_string
        self.unresolved_names = set(document.unresolved_names)
        self.key = ""
        self.byte_count = 0
        self._blobs: dict[str, Any] = {}

    def get_blobs(self) -> dict[str, Any]:
        """Return the revision as values for the store, by key. The first call sets `key` and `byte_count`."""
        if not self._blobs:
            self.key = "revision " + generate_id()
            record = {
                "label": self.label,
                "changes": self.changes,
                "files": [[file.input_name, file.name, file.id] for file in self.files],
                "steps": self.step_count,
                "done": self.done,
                "query": self.query_string,
                "unresolved": list(self.unresolved_names),
            }
            self._set_blobs(json.dumps(record))
        return self._blobs

    def load_blobs(self, key: str, blobs: dict[str, Any]) -> None:
        record = json.loads(blobs[key])
        self.key, self.label, self.changes = key, record["label"], record["changes"]
        self.files = [
            Attachment(input_name, name, blobs[file_id], file_id)
            for input_name, name, file_id in record["files"]
        ]
        self.checkpoint = blobs.get(key + " checkpoint")
        self.step_count, self.done, self.query_string = record["steps"], record["done"], record["query"]
        self.unresolved_names = set(record["unresolved"])
        self._set_blobs(blobs[key])

    def _set_blobs(self, record_json: str) -> None:
        self._blobs = {file.id: file.blob for file in self.files}
        if self.checkpoint:
            self._blobs[self.key + " checkpoint"] = self.checkpoint
        self._blobs[self.key] = record_json
        self.byte_count = len(record_json) + (self.checkpoint.size if self.checkpoint else 0)

    def restore_document(self) -> None:
        document = self.document
        document.changes, document.files = dict(self.changes), list(self.files)
        document.checkpoint, document.step_count, document.done = self.checkpoint, self.step_count, self.done
        document.query_string = self.query_string
        document.unresolved_names = set(self.unresolved_names)
        document.get_snapshot = lambda: ""


class History:
    """It starts with the revisions that were stored with `document`."""

    def __init__(self, document: Document) -> None:
        self.undo_stack, self.redo_stack = [_load_stack(document, key) for key in STACK_KEYS]
        self._coalesce_deadline_ms = 0

    def collect_blobs(self, document: Document) -> dict[str, Any]:
        """Return the latest revisions of `document` as values for the store, by key."""
        blobs: dict[str, Any] = {}
        counted_file_ids = {file.id for file in document.files}
        for stack_key, stack in zip(STACK_KEYS, (self.undo_stack, self.redo_stack)):  # noqa: B905
            revision_keys: list[str] = []
            byte_count = 0
            for revision in reversed(stack):
                if revision.document is not document or revision.label == DOCUMENT_CHANGE_LABEL:
                    continue
                revision_blobs = revision.get_blobs()
                new_files = [file for file in revision.files if file.id not in counted_file_ids]
                byte_count += revision.byte_count + sum([file.blob.size for file in new_files])
                if byte_count > MAX_STORED_BYTES or len(revision_keys) == MAX_STORED_REVISION_COUNT:
                    break
                counted_file_ids.update([file.id for file in new_files])
                blobs.update(revision_blobs)
                revision_keys.insert(0, revision.key)
            if revision_keys:
                blobs[stack_key] = json.dumps(revision_keys)
        return blobs

    def push_revision(self, revision: Revision, can_coalesce: bool = False) -> None:
        """Record the state before a change. With `can_coalesce`, the change may join the previous one."""
        now_ms = time.time_ns() // 10**6
        is_continuation = (
            can_coalesce
            and now_ms < self._coalesce_deadline_ms
            and revision.label in [previous.label for previous in self.undo_stack[-1:]]
        )
        self._coalesce_deadline_ms = now_ms + COALESCE_INTERVAL_MS if can_coalesce else 0
        if is_continuation:
            return
        # Undone states may hold work too, so they move to the undo stack instead of being dropped.
        self.undo_stack = (self.undo_stack + self.redo_stack + [revision])[-MAX_REVISION_COUNT:]
        self.redo_stack = []

    def pop_revision(self, is_redo: bool, current_document: Document | None) -> Revision | None:
        """Return the state to restore, if any, and push that of `current_document` on the other stack."""
        source, target = (self.redo_stack, self.undo_stack) if is_redo else (self.undo_stack, self.redo_stack)
        if not source:
            return None
        self._coalesce_deadline_ms = 0
        revision = source.pop()
        if current_document:
            target.append(Revision(current_document, revision.label))
        return revision


def _load_stack(document: Document, stack_key: str) -> list[Revision]:
    stack = []
    for revision_key in json.loads(document.loaded_blobs.get(stack_key, "[]")):
        stack.append(Revision(document, ""))
        stack[-1].load_blobs(revision_key, document.loaded_blobs)
    return stack
