"""Child processes that end with this process, together with everything that they started."""

import atexit
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any

# Reads "PID" and "-PID" lines. Its input ends when this process does, even by SIGKILL.
WATCHDOG_SOURCE = """
import os, sys
group_ids = set()
for number in map(int, sys.stdin):
    group_ids.add(number) if number > 0 else group_ids.discard(-number)
for group_id in group_ids:
    try:
        os.killpg(group_id, 9)
    except OSError:
        pass
"""
_watchdog_lock = Lock()


def start_process(arguments: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process in a group of its own, which Ctrl-C does not reach. End it with `kill_process`."""
    if sys.platform == "win32":
        return subprocess.Popen(arguments, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)
    _notify_watchdog(0)  # Start the watchdog before there is anything to kill.
    process = subprocess.Popen(arguments, start_new_session=True, **options)
    _notify_watchdog(process.pid)
    return process


def kill_process(process: subprocess.Popen[bytes]) -> None:
    """Kill a process from `start_process` and its descendants, and wait for it."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies.
            os.killpg(process.pid, signal.SIGKILL)
        _notify_watchdog(-process.pid)
    process.wait()


def _notify_watchdog(signed_process_id: int) -> None:
    with _watchdog_lock, suppress(OSError, ValueError):  # The watchdog may have ended.
        pipe = _start_watchdog().stdin
        assert pipe is not None
        pipe.write(b"%d\n" % signed_process_id)


@cache
def _start_watchdog() -> subprocess.Popen[bytes]:
    watchdog = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", WATCHDOG_SOURCE],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(watchdog.communicate)
    return watchdog
