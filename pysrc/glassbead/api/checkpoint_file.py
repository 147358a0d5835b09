"""The file that `--checkpoint` names."""

from collections.abc import Mapping
from typing import Any

from glassbead.api.files import read_file
from glassbead.errors import InputError
from glassbead.serialization import output_files
from glassbead.serialization.archive import pack_archive, translate_load_errors, unpack_archive
from glassbead.serialization.output_files import FilePath
from glassbead.tasks.base import Task


def open_checkpoint(
    task: Task[Any], path: FilePath, protected_paths: Mapping[str, FilePath | int], force: bool
) -> None:
    """Check that checkpoints can be written to `path`, and resume from the one that is there."""
    if type(task).create_checkpoint is Task.create_checkpoint:
        raise InputError(
            f"This task keeps no checkpoint, so nothing would be written to {path}. Remove the checkpoint "
            "option; the same seed repeats the run."
        )
    if path == "-":
        raise InputError("A checkpoint cannot be written to standard output. Give a file name.")
    output_files.check_writable(path)
    output_files.check_distinct(path, protected_paths)
    if not output_files.has_content(path):
        return
    if output_files.is_checkpoint_file(path):
        file = read_file(path)
        with translate_load_errors(file.name):
            task.load_checkpoint(unpack_archive(file.data, file.name))
    else:
        output_files.check_replaceable(path, force, "a checkpoint")


def save_checkpoint(task: Task[Any], path: FilePath) -> None:
    if checkpoint := task.create_checkpoint():
        output_files.write_file(path, pack_archive(checkpoint))
