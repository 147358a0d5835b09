"""The check that a checkpoint belongs to the task that loads it, and archives nested in one another."""

from collections.abc import Collection, Mapping
from typing import Any

from glassbead.errors import InputError
from glassbead.serialization.archive import Archive

MAX_VALUE_LENGTH = 60


class CheckpointMismatchError(InputError):
    """A checkpoint was created by another kind of task, or with other inputs or settings."""


def verify_checkpoint(
    checkpoint: Archive,
    expected_kind: str,
    identity_key: str,
    current_identity: Mapping[str, Any],
    setting_names: Collection[str] = (),
) -> None:
    """Raise CheckpointMismatchError unless `checkpoint` can be resumed by the current task.

    Args:
        checkpoint: The archive to load.
        expected_kind: The kind of checkpoint that the task creates.
        identity_key: The header key under which the task stored its identity.
        current_identity: The JSON values that the stored progress depends on. A key that the checkpoint
            lacks is not compared, so that a release can add one.
        setting_names: The identity keys that are settings. If only those differ, the error suggests
            the checkpoint's values as a fix.
    """
    verify_checkpoint_kind(checkpoint, expected_kind)
    stored_identity = checkpoint.header[identity_key]
    differences = {key: value for key, value in stored_identity.items() if current_identity.get(key) != value}
    if not differences:
        return
    stored_values = ", ".join(_format_entry(key, value) for key, value in differences.items())
    current_values = ", ".join(_format_entry(key, current_identity.get(key)) for key in differences)
    only_settings_differ = all(key in setting_names for key in differences)
    raise CheckpointMismatchError(
        f"The checkpoint has {stored_values}; current {current_values}. "
        "Use the checkpoint's input and settings, or another checkpoint file.",
        {"Use the checkpoint's settings": differences} if only_settings_differ else None,
    )


def verify_checkpoint_kind(checkpoint: Archive, expected_kind: str) -> None:
    """Raise CheckpointMismatchError unless `checkpoint` has `expected_kind`."""
    if checkpoint.kind != expected_kind:
        raise CheckpointMismatchError(
            f"The checkpoint has kind={checkpoint.kind!r}; expected kind={expected_kind!r}. "
            "Use another checkpoint file."
        )


def nest_archives(kind: str, archives: Mapping[str, Archive]) -> Archive:
    """Combine named archives into one. A name must not contain a dot."""
    header = {name: [archive.kind, archive.header] for name, archive in archives.items()}
    arrays = {
        f"{name}.{array_name}": array
        for name, archive in archives.items()
        for array_name, array in archive.arrays.items()
    }
    format_version = max((archive.format_version for archive in archives.values()), default=1)
    return Archive(kind, header, arrays, format_version)


def split_archives(nested: Archive) -> dict[str, Archive]:
    """Return the archives that `nest_archives` combined, by name."""
    archives = {name: Archive(kind, header) for name, (kind, header) in nested.header.items()}
    for key, array in nested.arrays.items():
        name, _, array_name = key.partition(".")
        archives[name].arrays[array_name] = array
    return archives


def _format_entry(key: str, value: Any) -> str:
    text = repr(value)
    return f"{key}={text if len(text) <= MAX_VALUE_LENGTH else text[:MAX_VALUE_LENGTH] + '…'}"
