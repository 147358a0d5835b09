"""The lines of code beside each download of the model."""

from shell.dom import Timer, get_element, query_all, run_in_background, set_text
from shell.session_state import CONNECTED
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shell.session import Session

REFRESH_DELAY_SECONDS = 0.4


class UsageExamples:
    """Requests the examples whenever a run stops on a new frame, and once during a run that has none yet."""

    def __init__(self, get_session: Callable[[], Session | None]) -> None:
        self._get_session = get_session
        self._timer = Timer(lambda: run_in_background(self._refresh_examples()))
        self._examples: dict[str, str] = {}
        #: The session, and the part keys of the frame, for which they were last requested.
        self._session: Session | None = None
        self._part_keys: list[str] | None = None

    def render_examples(self, session: Session) -> None:
        view = session.view
        has_model = view.playback["has_model"] and not view.is_frame_stale
        if session is not self._session or not has_model:
            self._session, self._part_keys = session, None
            self._show_examples({})
        is_current = view.part_keys is self._part_keys or (view.playback["running"] and self._part_keys)
        if has_model and not is_current:
            self._timer.start(REFRESH_DELAY_SECONDS)

    async def _refresh_examples(self) -> None:
        session = self._get_session()
        # A response renders the page, which restarts the timer.
        if not session or session.state != CONNECTED or session.is_waiting() or session.view.is_frame_stale:
            return
        part_keys = self._part_keys = session.view.part_keys
        try:
            examples, _ = await session.worker.run_query({"type": "read_usage"}, lab_name=session.lab.name)
        except RequestError:  # The worker was stopped, which the session reports.
            return
        if part_keys is self._part_keys:
            self._show_examples(examples)

    def _show_examples(self, examples: dict[str, str]) -> None:
        if examples == self._examples:
            return
        self._examples = examples
        for element in query_all(get_element("take"), "[data-usage]"):
            text = str(examples.get(element.getAttribute("data-usage"), ""))
            set_text(element, text)
            element.hidden = not text
