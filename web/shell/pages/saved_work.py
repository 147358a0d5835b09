"""The "Your work" page: lists the saved documents, to open, back up, restore or delete."""

import js

from shell import store
from shell.components.markup import escape_html, render_tag
from shell.dom import (
    add_listener,
    create_blob,
    download_blob,
    exceeds_size,
    get_element,
    run_in_background,
    set_text,
    show_warning,
)
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any

    from glassbead.host.protocol import BackupFile, BackupRecord
    from shell.lab_schema import LabSchema
    from shell.store import Record
    from shell.workspace import Workspace

MAX_BACKUP_BYTES = 500_000_000


class SavedWorkPage:
    def __init__(
        self,
        workspace: Workspace,
        navigate_to_lab: Callable[[str], Awaitable[object]],
        load_lab_schema: Callable[[str], Awaitable[LabSchema | None]],
    ) -> None:
        self._load_lab_schema = load_lab_schema
        self._workspace = workspace
        self._navigate_to_lab = navigate_to_lab
        self._records: list[Record] = []
        add_listener(get_element("work"), "click", self._handle_click)
        add_listener(get_element("restore"), "change", self._handle_backup_selected)

    async def render(self) -> None:
        await self._workspace.wait_until_saved()
        self._records = await store.list_records()
        html = ""
        for record in self._records:
            lab = await self._load_lab_schema(record["lab"])
            html += _render_record(record, lab.describe_changes(record["changes"]) if lab else "")
        get_element("saved").innerHTML = html
        get_element("nothing-saved").hidden = bool(self._records)
        get_element("back-up").disabled = get_element("delete-all").disabled = not self._records

    def _handle_click(self, event: Any) -> None:
        target = event.target
        selected_records = [
            record for record in self._records if record["id"] == target.getAttribute("data-id")
        ]
        if target.id == "back-up":
            self._start_action(self._download_backup())
        elif target.id == "delete-all":
            if js.confirm("Delete all saved work from this browser? This cannot be undone."):
                self._start_action(self._delete_records(self._records))
        elif selected_records and target.name == "delete":
            if js.confirm("Delete this piece of work? This cannot be undone."):
                self._start_action(self._delete_records(selected_records))
        elif selected_records and target.name == "open":
            self._start_action(self._open_record(selected_records[0]))

    def _handle_backup_selected(self, event: Any) -> None:
        self._start_action(self._restore_backup(event.target))

    def _start_action(self, action: Awaitable[str]) -> None:
        """Run `action`, show the status text that it returns, and render the list again."""

        async def run_action() -> None:
            show_warning("")
            try:
                set_text(get_element("work-status"), await action)
            except RequestError as error:
                set_text(get_element("work-status"), "")
                show_warning(str(error))
            await self.render()

        run_in_background(run_action())

    async def _open_record(self, record: Record) -> str:
        _check_format_version(record)
        store.set_current_id(record["lab"], record["id"])
        self._workspace.close_session(record["lab"])
        await self._navigate_to_lab(record["lab"])
        return ""

    async def _delete_records(self, records: list[Record]) -> str:
        document_ids = [record["id"] for record in records]
        for lab_name, session in list(self._workspace.sessions.items()):
            if session.document.id in document_ids:
                session.document.should_persist = False
                self._workspace.close_session(lab_name)
        self._workspace.discard_revisions(document_ids)
        await store.delete_records(document_ids)
        return "Deleted."

    async def _download_backup(self) -> str:
        backup_records = []
        blobs: list[Any] = []
        for record in await store.list_records():  # Another tab may have changed them since they were listed.
            _check_format_version(record)
            backup_records.append(await _export_record(record, blobs))
        file_name, buffers = await self._workspace.worker.run_query(
            {"type": "create_backup", "records": backup_records}, blobs
        )
        download_blob(file_name, create_blob(buffers[0]))
        return f"Saved as {file_name}. It holds your files, so keep it as you would keep them."

    async def _restore_backup(self, file_picker: Any) -> str:
        file = file_picker.files.item(0)
        file_picker.value = ""
        if exceeds_size(file, MAX_BACKUP_BYTES):
            max_megabytes = MAX_BACKUP_BYTES // 10**6
            raise RequestError(f"{file.name} is over the limit of {max_megabytes} MB. Nothing was changed.")
        records: list[BackupRecord]
        records, buffers = await self._workspace.worker.run_query({"type": "read_backup"}, [file])
        stored_records = await store.list_records()
        new_records = [
            record
            for record in records
            if not any(_is_duplicate(record, stored) for stored in stored_records)
        ]
        for record in new_records:
            await _import_record(record, buffers)
            self._workspace.close_session(record["lab"])
        status = f"Restored {len(new_records)} of {len(records)}."
        return status + " The rest was here already." if len(new_records) < len(records) else status


def _is_duplicate(backup_record: BackupRecord, record: Record) -> bool:
    """Return whether both are the same save, or saves of one document that has not changed in between."""
    if backup_record["lab"] != record["lab"]:
        return False
    return backup_record["time"] == record["time"] or (
        backup_record["id"] == record["id"]
        and backup_record["changes"] == record["changes"]
        and [file["name"] for file in backup_record["files"]] == [file["name"] for file in record["files"]]
        and backup_record["steps"] <= record["steps"]
    )


async def _export_record(record: Record, blobs: list[Any]) -> BackupRecord:
    """Return `record` in the backup's format, and append the blobs that it indexes to `blobs`."""
    stored_blobs = await store.read_blobs(record["id"])

    def append_blob(key: str) -> int:
        blobs.append(stored_blobs[key])
        return len(blobs) - 1

    files: list[BackupFile] = [
        {"slot": file["slot"], "name": file["name"], "id": append_blob(file["id"])}
        for file in record["files"]
    ]
    return {
        "id": record["id"],
        "lab": record["lab"],
        "time": record["time"],
        "changes": record["changes"],
        "files": files,
        "checkpoint": append_blob(store.CHECKPOINT_KEY) if record["checkpoint"] else None,
        "steps": record["steps"],
        "done": record["done"],
        "query": record["query"],
    }


async def _import_record(backup_record: BackupRecord, buffers: list[Any]) -> None:
    """Save `backup_record`, and the `buffers` that it indexes, as a new document."""
    files, checkpoint_index = backup_record["files"], backup_record["checkpoint"]
    blobs = {str(file["id"]): create_blob(buffers[file["id"]]) for file in files}
    if checkpoint_index is not None:
        blobs[store.CHECKPOINT_KEY] = create_blob(buffers[checkpoint_index])
    record: Record = {
        "format": store.FORMAT_VERSION,
        "id": backup_record["id"].replace("/", ""),  # If it is taken, `write_record` generates another.
        "revision": 0,
        "lab": backup_record["lab"],
        "time": backup_record["time"],
        "changes": backup_record["changes"],
        "files": [{"slot": file["slot"], "name": file["name"], "id": str(file["id"])} for file in files],
        "checkpoint": None if checkpoint_index is None else store.CHECKPOINT_KEY,
        "steps": backup_record["steps"],
        "done": backup_record["done"],
        "query": backup_record["query"],
    }
    await store.write_record(record, blobs, {})


def _check_format_version(record: Record) -> None:
    version = record["format"]
    if version > store.FORMAT_VERSION:
        raise RequestError(
            f"That work was saved by a newer glassbead, in format {version}. Update to use it."
        )


def _render_record(record: Record, settings_description: str) -> str:
    lab_title = record["lab"][:1].upper() + record["lab"][1:]
    file_names = ", ".join([file["name"] for file in record["files"]])
    summary = file_names or settings_description or "the example"
    details = js.Date.new(float(record["time"])).toLocaleString()
    if file_names and settings_description:
        details = settings_description + " · " + details
    label = render_tag("strong", escape_html(lab_title)) + " " + escape_html(summary)
    html = render_tag("p", label + render_tag("small", escape_html(details)))
    for verb in ("Open", "Delete"):
        accessible_name = f"{verb} {lab_title}, {summary}"
        html += render_tag(
            "button", verb, type="button", name=verb.lower(), data_id=record["id"], aria_label=accessible_name
        )
    return render_tag("li", html)
