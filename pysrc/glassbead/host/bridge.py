"""The host's interface for web/worker.js. This module runs only in Pyodide."""

import gc
import json
import sys
from typing import Any

from pyodide.ffi import to_js

gc.disable()  # Imports allocate many objects and no garbage. `Bridge` enables collection again.

from glassbead.encoders.optional_assets import AssetRequest, allow_asset_requests  # noqa: E402
from glassbead.host.dispatcher import EncodedMessage, Host  # noqa: E402
from glassbead.host.job_scheduler import run_job  # noqa: E402
from glassbead.inputs.examples import SITE_DIRECTORY  # noqa: E402

PRELOAD_MODULES = ("numpy.random", "numpy.ma", "zipfile")


class Bridge:
    """Converts the host's arguments and results between JavaScript and Python."""

    site_directory = str(SITE_DIRECTORY)

    def __init__(self, sandboxed: bool) -> None:
        self._host = Host(sandboxed, PRELOAD_MODULES)
        self._pending_requests: list[tuple[Any, list[bytes]]] = []
        sys.dont_write_bytecode = True
        gc.freeze()
        gc.enable()

    def enqueue_request(self, text: str, buffers: Any) -> Any:
        """Store a request for `handle_next_request`, and return the assets to install before that call."""
        envelope = json.loads(text)
        blobs = [buffer.to_bytes() for buffer in buffers]
        self._pending_requests.append((envelope, blobs))
        return to_js(self._host.list_required_assets(envelope, blobs))

    def handle_next_request(self, *attempted_names: str) -> Any:
        """Return the response; or the name of an optional asset, to try to install before calling again."""
        try:
            with allow_asset_requests(attempted_names):
                response = self._host.handle_request(*self._pending_requests[0])
        except AssetRequest as request:
            return request.args[0]
        del self._pending_requests[0]
        return _convert_message(response)

    def run_tick(self) -> Any:
        return _convert_message(self._host.run_tick())

    def acknowledge_frames(self) -> None:
        self._host.acknowledge_frames()

    def needs_pool(self) -> bool:
        return self._host.scheduler.needs_pool

    def set_pool_size(self, worker_count: int) -> None:
        self._host.scheduler.worker_count = worker_count

    def take_jobs(self) -> Any:
        return to_js(self._host.scheduler.take_jobs())

    def run_job(self, job: Any) -> Any:
        return to_js(run_job(job.to_bytes()))

    def apply_job_results(self, results: Any) -> None:
        self._host.apply_job_results([result.to_bytes() for result in results])

    def get_tick_delay(self) -> float:
        return self._host.tick_delay

    def clear_import_caches(self) -> None:
        """Make the modules of a newly installed bundle visible to the import system."""
        sys.path_importer_cache.clear()


def _convert_message(message: EncodedMessage | None) -> Any:
    return message and to_js([message.text, *message.blobs])
