"""Saved documents, in IndexedDB.

The object store "work" holds a JSON record for each document. "blobs" holds its files, checkpoint, undo
history and last frame, under keys that start with its id. A browser tab never overwrites a document that
another tab has open or has changed: it saves a copy under a new id.

The names of the database, its stores and locks, and the keys of a record, are part of the stored format.
"""

import json

import js

from shell.dom import call_method, create_options, to_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from glassbead.host.protocol import FileReference, SettingText

    class StoredFile(FileReference):
        id: str

    class Record(TypedDict):
        format: int
        id: str
        revision: int
        lab: str
        time: int
        changes: dict[str, SettingText]
        files: list[StoredFile]
        checkpoint: str | None
        steps: int
        done: bool
        query: str


FORMAT_VERSION = 1
CHECKPOINT_KEY = "checkpoint"
# The path is part of the name because one origin may serve several copies of the site.
DATABASE_NAME = "glassbead " + js.URL.new(".", js.document.baseURI).pathname
_database_promise: Any = None


def generate_id() -> str:
    random_words = to_list(js.crypto.getRandomValues(js.Uint16Array.new(4)))
    return "".join([f"{word:04x}" for word in random_words])


async def list_records() -> list[Record]:
    """Return the record of every document, the most recently saved first."""
    _, record_store, _ = await _begin_transaction("readonly")
    records = [json.loads(text) for text in to_list(await _create_promise(record_store.getAll()))]
    return sorted(records, key=lambda record: -record["time"])


async def read_blobs(document_id: str) -> dict[str, Any]:
    transaction, _, blob_store = await _begin_transaction("readonly")
    keys_request = blob_store.getAllKeys(_create_key_range(document_id))
    values_request = blob_store.getAll(_create_key_range(document_id))
    await _create_promise(transaction, "complete")
    prefix_length = len(document_id) + 1
    keys = to_list(keys_request.result)
    return {key[prefix_length:]: values_request.result[index] for index, key in enumerate(keys)}


async def write_record(
    record: Record, blobs: dict[str, Any], stored_blobs: dict[str, Any]
) -> tuple[str, int]:
    """Save `record` and `blobs`, skipping those in `stored_blobs`. Return the id and revision of the save.

    `record["revision"]` is the revision that the caller last read or wrote, or 0 for a new document.
    If the stored revision differs, the document is saved under a new id.
    """
    transaction, record_store, blob_store = await _begin_transaction("readwrite")
    new_record = record.copy()
    new_record["revision"] += 1
    request = record_store.get(record["id"])

    def put_record(_: Any) -> None:
        existing_blobs = stored_blobs
        stored_revision = json.loads(request.result)["revision"] if isinstance(request.result, str) else 0
        if stored_revision != record["revision"]:
            new_record["id"] = generate_id()
            existing_blobs = {}
        record_store.put(json.dumps(new_record), new_record["id"])
        prefix = new_record["id"] + "/"
        for key in existing_blobs:
            if key not in blobs:
                blob_store.delete(prefix + key)
        for key, blob in blobs.items():
            if existing_blobs.get(key) is not blob:
                blob_store.put(blob, prefix + key)
        transaction.commit()

    request.onsuccess = put_record
    try:
        await _create_promise(transaction, "complete")
    finally:
        request.onsuccess = None
    return new_record["id"], new_record["revision"]


async def delete_records(document_ids: list[str]) -> None:
    transaction, record_store, blob_store = await _begin_transaction("readwrite")
    for document_id in document_ids:
        record_store.delete(document_id)
        blob_store.delete(_create_key_range(document_id))
    await _create_promise(transaction, "complete")


def acquire_lock(document_id: str) -> Any:
    """Return a promise of the function that releases the document's lock, or of None if another tab has it."""

    def request_lock(resolve: Any, _: Any) -> None:
        def hold_lock(lock: Any) -> Any:
            return js.Promise.new(lambda release, _: resolve(release)) if lock else resolve(None)

        def skip_lock(*_: Any) -> None:
            """Without the Web Locks API, as on plain HTTP, only the revision check prevents overwrites."""
            resolve(js.Function.new())

        if hasattr(js.navigator, "locks"):
            options = create_options(ifAvailable=True)
            js.navigator.locks.request(DATABASE_NAME + document_id, options, hold_lock).catch(skip_lock)
        else:
            skip_lock()

    return js.Promise.new(request_lock)


def set_current_id(lab_name: str, document_id: str) -> None:
    """Record which document this browser tab has open in a lab."""
    call_method(js.window, "sessionStorage.setItem", DATABASE_NAME + lab_name, document_id)


def get_current_id(lab_name: str) -> str | None:
    document_id: str | None = call_method(js.window, "sessionStorage.getItem", DATABASE_NAME + lab_name)
    return document_id


def _create_promise(target: Any, success_event: str = "success") -> Any:
    """Return a promise for an IDBRequest, or for an IDBTransaction if `success_event` is "complete"."""
    failure_event = "error" if success_event == "success" else "abort"

    def attach_handlers(resolve: Any, reject: Any) -> None:
        def settle_promise(event: Any) -> None:
            # A handler that refers to its own target forms a cycle through two heaps, which neither collector frees.
            setattr(target, "on" + success_event, None)
            setattr(target, "on" + failure_event, None)
            if event.type == success_event:
                resolve(getattr(target, "result", None))
            else:
                reject(target.error or js.Error.new("the transaction was aborted"))

        setattr(target, "on" + success_event, settle_promise)
        setattr(target, "on" + failure_event, settle_promise)

    return js.Promise.new(attach_handlers)


async def _begin_transaction(mode: str) -> tuple[Any, Any, Any]:
    """Return a transaction, its store of records and its store of blobs."""
    global _database_promise
    try:
        transaction = await _create_transaction(mode)
    except Exception:  # A browser may close the connection at any time, as iOS does in the background.
        _database_promise = None
        transaction = await _create_transaction(mode)
    return transaction, transaction.objectStore("work"), transaction.objectStore("blobs")


async def _create_transaction(mode: str) -> Any:
    global _database_promise
    if _database_promise is None:
        request = call_method(js.window, "indexedDB.open", DATABASE_NAME, 1)

        def create_stores(_: Any) -> None:
            request.result.createObjectStore("work")
            request.result.createObjectStore("blobs")

        request.onupgradeneeded = create_stores
        _database_promise = _create_promise(request)
    database = await _database_promise.then(None)
    return call_method(database, "transaction", js.Array.of("work", "blobs"), mode)


def _create_key_range(document_id: str) -> Any:
    """Return the range of the keys that start with `document_id` and "/". The character after "/" is "0"."""
    return js.IDBKeyRange.bound(document_id + "/", document_id + "0")
