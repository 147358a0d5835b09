"""`glassbead serve`: the site, and nothing else, over HTTP."""

import os
import socket
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from glassbead.errors import InputError
from glassbead.site import get_site_directory

DEFAULT_PORT = 8642  # saved work is stored per origin, so there is no fallback to another port
MIME_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".py": "text/plain; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    extensions_map = SimpleHTTPRequestHandler.extensions_map | MIME_TYPES

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        self.send_header("X-Content-Type-Options", "nosniff")
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Suppress request logs, so that the URL stays visible in the terminal."""


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows, SO_REUSEADDR lets two servers bind one port
    request_queue_size = 128  # a classroom connects simultaneously

    def __init__(self, directory: Path, host: str = "127.0.0.1", port: int = 0) -> None:
        super().__init__((host, port), lambda *request: Handler(*request, directory=str(directory)))
        self.listens_on_all_interfaces = self.server_address[0] == "0.0.0.0"
        self.url = f"http://{'localhost' if self.listens_on_all_interfaces else host}:{self.server_port}/"


def serve_site(host: str, port: int | None, open_browser: bool) -> None:
    port = DEFAULT_PORT if port is None else port
    try:
        server = Server(get_site_directory(), host, port)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another port with --port."
        ) from error
    print(f"glassbead is at {server.url} (Ctrl-C stops it)", flush=True)
    if server.listens_on_all_interfaces:
        print(
            f"Other devices can open http://{socket.gethostname()}:{server.server_port}/, "
            "or that port at this computer's IP address.",
            flush=True,
        )
    if open_browser:
        import threading

        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
