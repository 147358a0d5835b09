"""Standard output, which holds the result and nothing else."""

import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from glassbead.views import View


def print_json(values: dict[str, Any]) -> None:
    from glassbead.views.json_values import to_json_value

    print(json.dumps(to_json_value(values)))


def print_report(views: Sequence[View]) -> None:
    from glassbead.views.terminal import print_views

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    print_views(views, sys.stdout)


def get_utf8_stdout() -> TextIO:
    """Return standard output for CSV and code, which are UTF-8 regardless of the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    return sys.stdout


@contextmanager
def redirect_stdout_to_stderr() -> Iterator[None]:
    """Send the output of a user's function to standard error, also from C code or a child process."""
    original_descriptor = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original_descriptor, 1)
        os.close(original_descriptor)
