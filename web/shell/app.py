"""Creates the pages, and routes the URL's fragment to one of them."""

import asyncio
import json

import js

from shell import store
from shell.components.downloads import DownloadPanel
from shell.components.encoder_downloads import EncoderDownloads
from shell.components.file_input import FileInputHandler
from shell.components.learning_path import LearningPath
from shell.components.offline_status import OfflineStatus
from shell.document import Document, find_record, load_document, load_latest_document
from shell.dom import (
    Timer,
    add_listener,
    create_options,
    get_element,
    query_all,
    run_in_background,
    show_warning,
)
from shell.lab_schema import LabSchema
from shell.pages.lab import LabPage
from shell.system_files import consume_launch_queue, take_shared_files
from shell.worker import RequestError
from shell.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from glassbead.host.protocol import LabSummary
    from shell.pages.home import HomePage
    from shell.pages.saved_work import SavedWorkPage
    from shell.session import Session

PAGE_IDS = ("home", "lab", "work")


class App:
    def __init__(self) -> None:
        self._lab_summaries: list[LabSummary] = json.loads(get_element("labs").textContent)
        self._lab_schemas: dict[str, LabSchema] = {}
        self._lab_page = LabPage(lambda is_redo: self._workspace.restore_revision(is_redo))
        self._home_page: HomePage | None = None
        self._saved_work_page: SavedWorkPage | None = None
        self._workspace: Workspace = Workspace(self._lab_page.show_session, self._lab_page.schedule_render)
        self._offline_status = OfflineStatus(self._workspace)
        self._learning_path = LearningPath(self._lab_summaries)
        self._file_input_handler = FileInputHandler(
            self._workspace, self._lab_summaries, self.navigate_to_lab, self.wait_for_navigation
        )
        self._navigation_id = 0
        self._completed_navigation_id = 0
        self._idle_timer = Timer(self._register_service_worker_when_idle)

    def start(self) -> None:
        workspace = self._workspace
        self._lab_page.frame_renderer.render_image_view = self._file_input_handler.render_image_view
        EncoderDownloads()
        DownloadPanel(workspace, self._lab_page.frame_renderer)
        add_listener(js.window, "hashchange", lambda _: run_in_background(self._handle_route()))
        add_listener(js.document, "visibilitychange", lambda _: workspace.flush_saves())
        add_listener(js.window, "pagehide", lambda _: workspace.flush_saves())
        add_listener(get_element("dismiss"), "click", lambda _: show_warning(""))
        add_listener(get_element("skip"), "click", lambda _: get_element("main").focus())
        add_listener(get_element("menu"), "click", _close_menu)
        js.document.body.dataset.started = "yes"
        get_element("no-start").hidden = True  # Any error during start-up was not fatal.
        run_in_background(self._handle_route())
        consume_launch_queue(self._file_input_handler.open_in_suitable_lab)
        self._idle_timer.start(1)

    async def navigate_to_lab(self, lab_name: str) -> Session:
        js.history.pushState(None, "", "#/" + lab_name)
        await self._handle_route()
        return self._workspace.sessions[lab_name]

    async def wait_for_navigation(self) -> None:
        while self._completed_navigation_id != self._navigation_id:
            await asyncio.sleep(0.01)

    async def _handle_route(self) -> None:
        route, _, query_string = js.location.hash[2:].partition("?")
        route = route.lower().strip("/")
        if route.partition("/")[0] == "path":
            route = self._learning_path.move_to(route.partition("/")[2])
            query_string = ""
            js.history.replaceState(None, "", "#/" + route)
        elif route == "shared":
            js.history.replaceState(None, "", "#/")
            run_in_background(self._open_shared_files())
        self._navigation_id += 1
        navigation_id = self._navigation_id
        if session := self._workspace.active_session:
            session.send_command({"type": "pause"})
            session.document.flush_save()
        try:
            if route in [summary["name"] for summary in self._lab_summaries]:
                await self._show_lab(route, query_string, navigation_id)
            elif route == "work":
                await self._show_saved_work()
            else:
                await self._show_home()
        finally:
            if navigation_id == self._navigation_id:
                self._completed_navigation_id = navigation_id

    async def _open_shared_files(self) -> None:
        try:
            await self._file_input_handler.open_in_suitable_lab(await take_shared_files())
        except RequestError as error:
            show_warning(str(error))

    async def _show_home(self) -> None:
        from shell.pages.home import HomePage

        self._workspace.active_session = None
        self._switch_page("home", "home", "")
        self._learning_path.render_overview()
        self._home_page = self._home_page or HomePage()
        await self._home_page.render()

    async def _show_saved_work(self) -> None:
        from shell.pages.saved_work import SavedWorkPage

        self._workspace.active_session = None
        self._switch_page("work", "work", "Your work")
        self._saved_work_page = self._saved_work_page or SavedWorkPage(
            self._workspace, self.navigate_to_lab, self._load_lab_schema
        )
        await self._saved_work_page.render()

    async def _show_lab(self, lab_name: str, query_string: str, navigation_id: int) -> None:
        workspace = self._workspace
        # The description is fetched while the document loads.
        description_promise = (
            None if lab_name in self._lab_schemas else js.glassbead.fetchText(lab_name + ".json")
        )
        document = None if lab_name in workspace.sessions else await load_latest_document(lab_name)
        if description_promise:
            self._lab_schemas[lab_name] = LabSchema(json.loads(await description_promise))
        current_id = (document or workspace.sessions[lab_name].document).id
        # The app stores a document's id in each history entry that it writes. Such a URL is not a link.
        entry_id = js.history.state
        record = await find_record(lab_name, entry_id) if entry_id and entry_id != current_id else None
        if record and navigation_id > 1:  # After a reload, the current document is at least as recent.
            if document:
                document.close()
            document = await load_document(record)
            store.set_current_id(lab_name, record["id"])
        if navigation_id != self._navigation_id:
            if document:
                document.close()
            return
        lab = self._lab_schemas[lab_name]
        session = workspace.create_session(lab, document) if document else workspace.sessions[lab_name]
        workspace.active_session = session
        self._switch_page("lab", lab_name, lab.description["title"])
        self._learning_path.render_step(lab.description)
        is_equivalent_link = query_string == session.document.query_string and not session.has_user_data()
        if query_string and not (record or entry_id == current_id or is_equivalent_link):
            # A link opens as a new document, apart from the user's own.
            session = workspace.create_session(lab, Document(lab_name))
            session.begin_link()
            run_in_background(workspace.load_link(session, query_string))
        else:
            session.request_frame()
        self._lab_page.show_session(session)

    async def _load_lab_schema(self, lab_name: str) -> LabSchema | None:
        """Return None for a lab that this version does not have."""
        if lab_name not in self._lab_schemas and lab_name in [
            summary["name"] for summary in self._lab_summaries
        ]:
            self._lab_schemas[lab_name] = LabSchema(
                json.loads(await js.glassbead.fetchText(lab_name + ".json"))
            )
        return self._lab_schemas.get(lab_name)

    def _switch_page(self, page_id: str, route: str, title: str) -> None:
        body = js.document.body
        has_route_changed = body.dataset.route != route and self._navigation_id > 1
        for element_id in PAGE_IDS:
            get_element(element_id).hidden = element_id != page_id
        body.dataset.route = route
        js.document.title = (title + " · " if title else "") + "glassbead"
        for anchor in query_all(get_element("top"), "nav a"):
            anchor.setAttribute("aria-current", "page" if anchor.hash == "#/" + route else "false")
        if has_route_changed:
            js.scrollTo(0, 0)
            get_element("main").focus(create_options(preventScroll=True))

    def _register_service_worker_when_idle(self) -> None:
        """Wait for Python first, so that on a first visit the two downloads do not compete for the network."""
        if self._workspace.worker.is_idle():
            self._offline_status.start_registration()
        else:
            self._idle_timer.start(0.5)


def _close_menu(event: Any) -> None:
    """Close the narrow layout's popover when one of its links is followed."""
    if event.target.closest(":popover-open a"):
        get_element("menu").hidePopover()
