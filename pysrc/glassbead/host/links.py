"""Links that restore a lab's settings: `#/fit?degree=2&seed=7&v=1`.

A setting with several values repeats its name. On request, a link also holds the user's input: typed data
and code as settings, and each file as `file.INPUT=NAME/DATA`, where DATA is deflated and in base 64.
"""

import base64
import zlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, urlencode

from glassbead.errors import InputError
from glassbead.host.form import format_setting, get_changed_settings, get_page_controls, is_replaced_by_file
from glassbead.inputs.file import File
from glassbead.labs.base import Lab
from glassbead.tasks.settings import Control, Settings

if TYPE_CHECKING:
    from glassbead.host.protocol import SettingText

FORMAT_VERSION = 1
MAX_QUERY_LENGTH = 100_000
MAX_FILE_BYTES = 5_000_000  # uncompressed
FILE_KEY_PREFIX = "file."


def write_query(
    lab: Lab, settings: Settings, files: Mapping[str, Sequence[File]], include_user_input: bool = False
) -> str:
    """Return the query string of a link to `settings`; "" if it would hold nothing."""
    controls, all_changes = get_page_controls(lab.settings_class), get_changed_settings(settings)
    has_file = any(files.values())
    has_typed_input = any(_holds_user_input(controls[name]) for name in all_changes)
    shared_names = [
        name
        for name, control in controls.items()
        if (include_user_input or not _may_reveal_user_input(control, has_file, has_typed_input))
        and not (files.get("file") and is_replaced_by_file(control))
    ]
    changes = {name: text for name, text in all_changes.items() if name in shared_names}
    # Opening the link derives settings from `changes` again, so add those that the user has since reverted.
    derived_settings = lab.resolve_settings(lab.settings_class(), changes)
    for name in shared_names:
        if (value := getattr(settings, name)) != getattr(derived_settings, name):
            changes[name] = format_setting(value)
    parameters = []
    for name, text in changes.items():
        items = [text] if isinstance(text, str) else text or [""]
        parameters += [(name, item) for item in items]
    if include_user_input:
        for input_name, input_files in files.items():
            parameters += [(FILE_KEY_PREFIX + input_name, _encode_file(file)) for file in input_files]
    if not parameters:
        return ""
    query = urlencode([*parameters, ("v", FORMAT_VERSION)], quote_via=quote, errors="replace")
    if len(query) > MAX_QUERY_LENGTH:
        raise _make_size_error(len(query), MAX_QUERY_LENGTH, "characters")
    return query


def read_query(lab: Lab, query: str) -> tuple[dict[str, SettingText], list[tuple[str, File]]]:
    """Return a link's validated settings, and each of its files with its input name. No code is run."""
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"This link has {len(query):,} characters, over the limit of {MAX_QUERY_LENGTH:,}.")
    parameters = parse_qsl(query, keep_blank_values=True)
    version = dict(parameters).get("v", str(FORMAT_VERSION))
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"This link has version {version[:40]!r}, so it was made by a newer glassbead, or is damaged. "
            "Update glassbead to open it."
        )
    controls = get_page_controls(lab.settings_class)
    file_keys = {
        FILE_KEY_PREFIX + file_input.name for file_input in lab.file_inputs if not file_input.target_setting
    }
    changes: dict[str, SettingText] = {}
    files = []
    for key, value in parameters:
        name = key.replace("-", "_")
        if key in file_keys:
            files.append((key.removeprefix(FILE_KEY_PREFIX), _decode_file(value)))
        elif name in controls:
            changes[name] = [*changes.get(name, ()), value] if controls[name].multiple else value
        elif key != "v":
            raise InputError(
                f"This link has a setting, {key[:40]!r}, that {lab.name.title()} lacks. Ask for it again."
            )
    lab.settings_class().with_changes(changes)  # raises InputError for an invalid value
    return changes, files


def _holds_user_input(control: Control) -> bool:
    return control.private or control.widget == "code"


def _may_reveal_user_input(control: Control, has_file: bool, has_typed_input: bool) -> bool:
    """Return whether a setting may reveal the user's data, as a column name does and a degree does not."""
    if _holds_user_input(control):
        return True
    if control.choices or not control.file_specific:
        return False
    return (has_file or has_typed_input) if control.type == "str" else has_file and control.type == "float"


def _encode_file(file: File) -> str:
    if len(file.data) > MAX_FILE_BYTES:
        raise _make_size_error(len(file.data), MAX_FILE_BYTES, "bytes")
    return f"{file.name}/{base64.urlsafe_b64encode(zlib.compress(file.data, 9)).decode()}"


def _decode_file(value: str) -> File:
    file_name, _, encoded_data = value.rpartition("/")
    decompressor = zlib.decompressobj()
    try:
        data = decompressor.decompress(base64.urlsafe_b64decode(encoded_data), MAX_FILE_BYTES + 1)
    except ValueError, zlib.error:
        data = b""
    if not decompressor.eof or len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"The file {file_name[:40]!r} in this link is truncated, damaged or too large. "
            "Ask for the link again."
        )
    return File(file_name, data)


def _make_size_error(size: int, limit: int, unit: str) -> InputError:
    return InputError(
        f"Your input is too large for a link: {size:,} {unit}, where the limit is {limit:,}. "
        "Share the link without it, and send the file itself."
    )
