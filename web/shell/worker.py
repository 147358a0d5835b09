"""The client of a Python worker.

One request is in flight at a time. The others wait in a queue, so none is lost while the worker starts,
and a burst of slider moves is merged into one request.
"""

import json

import js
from jsffi import create_proxy, to_js

from shell.dom import to_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from glassbead.host.protocol import (
        ProgressMessage,
        Query,
        Request,
        RequestEnvelope,
        Response,
        TerminatedMessage,
        WorkerMessage,
    )

    ListenerMessage = Response | ProgressMessage | TerminatedMessage
    Listener = Callable[[ListenerMessage, list[Any]], object]


class RequestError(Exception):
    """An operation failed, with a message that can be shown to the user."""


class PendingRequest:
    def __init__(
        self, lab_name: str, request: Request, blobs: Sequence[Any], listener: Listener | None
    ) -> None:
        self.lab_name = lab_name
        self.request = request
        self.blobs = blobs
        self.listener = listener


class Worker:
    def __init__(self, sandboxed: bool = False, connection: Any = None) -> None:
        self.sandboxed = sandboxed
        self.is_ready = False
        #: By lab name: the receiver of progress messages.
        self.progress_listeners: dict[str, Listener] = {}
        self._queue: list[PendingRequest] = []
        self._in_flight: PendingRequest | None = None
        self._last_request_id = 0
        self._connection: Any = None
        if connection:
            self._attach_connection(connection)

    def is_idle(self) -> bool:
        return self.is_ready and not self._list_pending_requests()

    def has_pending_request(self, listener: Listener) -> bool:
        return any(pending.listener is listener for pending in self._list_pending_requests())

    def list_requests(self, listener: Listener) -> list[Request]:
        """Return the unanswered requests of `listener`, oldest first."""
        return [pending.request for pending in self._list_pending_requests() if pending.listener is listener]

    def send_request(
        self, lab_name: str, request: Request, blobs: Sequence[Any] = (), listener: Listener | None = None
    ) -> None:
        """Queue `request`, starting the worker if necessary. `listener` receives its response."""
        if self._queue and self._queue[-1].lab_name == lab_name:
            merged_request = _merge_requests(self._queue[-1].request, request)
            if merged_request:
                self._queue.pop()
                request = merged_request
        self._queue.append(PendingRequest(lab_name, request, blobs, listener))
        if not self._connection:
            self._attach_connection(js.glassbead.startWorker(self.sandboxed))
        self._send_next_request()

    async def run_query(
        self, query: Query, blobs: Sequence[Any] = (), lab_name: str = ""
    ) -> tuple[Any, list[Any]]:
        """Return the result of `query` and the response's blobs. Raise RequestError if it fails."""
        received: list[tuple[ListenerMessage, list[Any]]] = []

        def send_query(resolve: Any, _: Any) -> None:
            def store_response(message: ListenerMessage, response_blobs: list[Any]) -> None:
                received.append((message, response_blobs))
                resolve()

            self.send_request(lab_name, query, blobs, store_response)

        await js.Promise.new(send_query)
        message, response_blobs = received[0]
        if message["type"] == "terminated":
            raise RequestError(message["reason"] or "Python was stopped before it responded.")
        if "error" in message["payload"]:
            raise RequestError(str(message["payload"]["error"]["text"]))
        return message["payload"]["result"], response_blobs

    def remove_listener(self, lab_name: str, listener: Listener) -> None:
        """Cancel the queued requests of `listener`, and deliver no further message to it."""
        self._queue = [pending for pending in self._queue if pending.listener is not listener]
        self.progress_listeners.pop(lab_name, None)
        if self._in_flight and self._in_flight.listener is listener:
            self._in_flight.listener = None

    def acknowledge_frames(self) -> None:
        if self.is_ready:
            self._connection.acknowledgeFrames()

    def terminate(self, reason: str = "") -> None:
        """End the worker, even in the middle of a request. The next request starts a new one."""
        if self._connection:
            self._connection.terminate()
        listeners = [pending.listener for pending in self._list_pending_requests() if pending.listener]
        listeners.extend(self.progress_listeners.values())
        self._connection = self._in_flight = None
        self._queue = []
        self.progress_listeners = {}
        self.is_ready = False
        for listener in listeners:
            listener({"type": "terminated", "reason": reason}, [])

    def _list_pending_requests(self) -> list[PendingRequest]:
        return ([self._in_flight] if self._in_flight else []) + self._queue

    def _attach_connection(self, connection: Any) -> None:
        self._connection = connection
        connection.setListener(create_proxy(self._handle_message))

    def _send_next_request(self) -> None:
        if not self.is_ready or self._in_flight or not self._queue:
            return
        pending = self._in_flight = self._queue.pop(0)
        self._last_request_id += 1
        envelope: RequestEnvelope = {
            "request_id": self._last_request_id,
            "lab": pending.lab_name,
            "request": pending.request,
        }
        self._connection.sendRequest(json.dumps(envelope), to_js(list(pending.blobs)))

    def _handle_message(self, text: str, blobs: Any) -> None:
        message: WorkerMessage = json.loads(text)
        if message["type"] == "terminated":
            failure = "stopped" if self.is_ready else "could not start"
            self.terminate(
                f"Python {failure}: {message['reason']}. Your work is kept. Press Run to try again."
            )
            return
        self.is_ready = True
        if message["type"] == "response":
            completed, self._in_flight = self._in_flight, None
            if completed and completed.listener:
                completed.listener(message, to_list(blobs))
        elif message["type"] == "progress" and message["lab"] in self.progress_listeners:
            self.progress_listeners[message["lab"]](message, to_list(blobs))
        self._send_next_request()


def _merge_requests(earlier: Request, later: Request) -> Request | None:
    """Return one request with the effect of both, or None if there is none. The arguments may be modified."""
    if earlier["type"] == "change_settings" and later["type"] == "change_settings":
        earlier["changes"].update(later["changes"])
        return earlier
    if earlier["type"] == "rotate" and later["type"] == "rotate":
        later["delta_x"] += earlier["delta_x"]
        later["delta_y"] += earlier["delta_y"]
        return later
    if earlier["type"] == "set_speed" and later["type"] == "set_speed":
        return later
    if earlier["type"] == "event" and later["type"] == "event" and earlier["kind"] == later["kind"]:
        is_same_form = later["kind"] == "entry" and earlier["name"] == later["name"]
        if later["kind"] == "move":
            later["skipped_positions"] = earlier.get("skipped_positions", []) + [earlier["position"]]  # noqa: RUF005
        if is_same_form or later["kind"] in ("move", "point"):
            return later
    return None
