"""The errors and warnings that are shown to users."""

import os
from collections.abc import Mapping
from typing import Any

#: A warning skips the frames in this directory, so that it names the caller's line.
PACKAGE_DIRECTORY = os.path.dirname(__file__)


class InputError(ValueError):
    """Bad input, with a message that names the cause and the fix.

    `suggested_fixes` maps a label to changes of settings. The page shows them as buttons
    and the command as flags: {"Day first": {"date_order": "day-first"}}.
    """

    def __init__(self, message: str, suggested_fixes: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.suggested_fixes = suggested_fixes or {}


class WorkerDiedError(InputError):
    """A worker process ended unexpectedly. The command and the Python calls keep the best result so far."""


class PrivacyWarning(UserWarning):
    """A model that is being saved or exported holds text from the user's data."""
