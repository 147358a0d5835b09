"""The open sessions, one for each visited lab, and the worker that they share."""

import js

from shell.document import Attachment
from shell.dom import create_blob, run_in_background
from shell.history import DOCUMENT_CHANGE_LABEL, History
from shell.session import Session
from shell.worker import RequestError, Worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from glassbead.host.protocol import LinkContents, SettingText
    from shell.document import Document
    from shell.lab_schema import LabSchema


class Workspace:
    """`on_activate` is called when a session is to be shown, and `on_update` when a session has changed."""

    def __init__(
        self, on_activate: Callable[[Session], object], on_update: Callable[[Session], object]
    ) -> None:
        self.worker = Worker(connection=js.glassbead.initialConnection)
        self.sessions: dict[str, Session] = {}
        self.active_session: Session | None = None
        self._histories: dict[str, History] = {}
        self._on_activate = on_activate
        self._on_update = on_update
        self._has_requested_persistence = False

    def create_session(self, lab: LabSchema, document: Document) -> Session:
        """Replace the lab's session with one for `document`, and make it the active session."""
        self.close_session(lab.name)
        history = self._histories[lab.name] = self._histories.get(lab.name) or History(document)
        document.collect_history_blobs = lambda: history.collect_blobs(document)
        session = Session(lab, document, history, self.worker, self._on_update)
        self.active_session = self.sessions[lab.name] = session
        return session

    def close_session(self, lab_name: str) -> None:
        if lab_name in self.sessions:
            session = self.sessions.pop(lab_name)
            session.record_revision(DOCUMENT_CHANGE_LABEL)
            session.close()
            session.document.close()

    def restore_revision(self, is_redo: bool) -> None:
        """Undo or redo the latest change in the active lab."""
        previous_session = self.active_session
        if not previous_session:
            return
        current_document = None if previous_session.is_blocked_by_link() else previous_session.document
        revision = previous_session.history.pop_revision(is_redo, current_document)
        if not revision:
            return
        document = revision.document
        self.sessions.pop(previous_session.lab.name).close()
        if document is not previous_session.document:
            previous_session.document.close()
            run_in_background(document.reacquire_lock())
        revision.restore_document()
        session = self.create_session(previous_session.lab, document)
        session.speed = previous_session.speed
        session.view.keep_frame(previous_session.view)
        document.should_persist = document.should_persist or session.has_user_data() or bool(document.changes)
        document.schedule_save()
        session.request_frame()
        self._on_activate(session)

    def discard_revisions(self, document_ids: list[str]) -> None:
        """Remove deleted documents from every history."""
        for history in self._histories.values():
            for stack in (history.undo_stack, history.redo_stack):
                stack[:] = [revision for revision in stack if revision.document.id not in document_ids]

    def open_new_document(
        self, lab: LabSchema, document: Document, changes: dict[str, SettingText] | None = None
    ) -> None:
        """Show `document`, with `changes` applied. The previous one stays in the store if it has user data."""
        previous_session = self.sessions.get(lab.name)
        if previous_session and not previous_session.has_user_data():
            document.take_over_record(previous_session.document)
        session = self.create_session(lab, document)
        document.should_persist = True
        document.schedule_save()
        if changes:
            document.changes.update(changes)
            document.unresolved_names.update(changes)
            session.view.is_frame_stale = True
        session.request_frame()
        self._on_activate(session)
        if document.files and not self._has_requested_persistence and hasattr(js.navigator, "storage"):
            self._has_requested_persistence = True
            js.navigator.storage.persist()  # Otherwise Safari may clear the storage after a week.

    async def load_link(self, session: Session, query_string: str) -> None:
        """Fill a session in the READING_LINK state. The shared worker parses the link, and runs none of it."""
        contents: LinkContents
        try:
            contents, buffers = await self.worker.run_query(
                {"type": "read_link", "lab_name": session.lab.name, "query_string": query_string}
            )
        except RequestError as error:
            session.show_error(str(error) + " This is the example instead.")
            session.apply_link({}, [])
            return
        files = [
            Attachment(file["slot"], file["name"], create_blob(buffers[index]))
            for index, file in enumerate(contents["files"])
        ]
        session.apply_link(contents["changes"], files)

    def flush_saves(self) -> None:
        for session in self.sessions.values():
            session.document.flush_save()

    async def wait_until_saved(self) -> None:
        for session in list(self.sessions.values()):
            await session.document.wait_until_saved()
