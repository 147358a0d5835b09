"""Turns Ctrl-C and SIGTERM into a request to stop at the next consistent state."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def defer_interrupt(timeout_seconds: float | None = None) -> Iterator[Callable[[], int | None]]:
    """Yield a function that returns the number of the stop signal that has arrived, if any.

    A second signal raises KeyboardInterrupt, and so does `timeout_seconds` passing after the first.
    """
    received_signals: list[int] = []
    timers: list[Any] = []

    def handle_signal(signal_number: int, _: object) -> None:
        if received_signals:
            raise KeyboardInterrupt
        received_signals.append(signal_number)
        if timeout_seconds is not None:
            timers.append(_start_interrupt_timer(timeout_seconds))

    try:
        previous_handlers = {number: signal.signal(number, handle_signal) for number in STOP_SIGNALS}
    except ValueError:  # only the main thread can install a handler
        previous_handlers = {}
    try:
        yield lambda: next(iter(received_signals), None)
    finally:
        for timer in timers:
            timer.cancel()
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def _start_interrupt_timer(seconds: float) -> Any:
    import _thread
    import threading

    # Only a real signal wakes a thread that is blocked in a system call.
    if hasattr(signal, "pthread_kill"):
        send_signal: Callable[..., object] = partial(signal.pthread_kill, threading.get_ident())
    else:
        send_signal = _thread.interrupt_main
    timer = threading.Timer(seconds, send_signal, [signal.SIGINT])
    timer.start()
    return timer
