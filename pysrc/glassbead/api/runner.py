"""Runs a lab's task to completion, for the command and the Python calls."""

import os
import signal
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any, NamedTuple

from glassbead.api.files import Source, get_input_paths, read_file, refer_to_file
from glassbead.api.interrupts import defer_interrupt
from glassbead.api.result import Result
from glassbead.errors import PACKAGE_DIRECTORY, InputError, WorkerDiedError
from glassbead.labs.base import Lab
from glassbead.labs.scores import get_scored_model
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.settings import get_controls

PROGRESS_INTERVAL_SECONDS = 0.3  # also the delay before the progress bar appears
CHECKPOINT_INTERVAL_SECONDS = 30.0
STEP_TIMEOUT_SECONDS = 2.0  # how long the current step may take to finish after a stop signal

type FilePath = str | os.PathLike[str]


class StopReason(NamedTuple):
    """Why a task stopped early: the signal, or the message about a dead worker."""

    signal_number: int | None
    message: str


def run_lab(
    lab: Lab,
    sources: Mapping[str, Sequence[Source]],
    changes: Mapping[str, Any],
    objects: Mapping[str, Any],
    show_progress: bool = False,
    checkpoint_path: FilePath | None = None,
    force: bool = False,
) -> Result:
    """Create a task, run it, and collect everything that it produced."""
    with closing(create_task(lab, sources, changes, objects)) as task:
        stop_reason = run_to_completion(task, show_progress, checkpoint_path, force)
    if stop_reason and stop_reason.signal_number == signal.SIGTERM:
        # The checkpoint is saved and the workers are gone. The caller's program was asked to end.
        signal.raise_signal(signal.SIGTERM)
    if stop_reason and stop_reason.message:
        warnings.warn(
            f"Stopped early. {stop_reason.message}", RuntimeWarning, skip_file_prefixes=(PACKAGE_DIRECTORY,)
        )
    protected_paths = get_input_paths(task.inputs)
    protected_paths.pop("standard input", None)
    if checkpoint_path:
        protected_paths["the checkpoint"] = os.path.abspath(checkpoint_path)
    presenter = lab.create_presenter(task)
    fields = task.get_result()
    return Result(
        fields,
        get_scored_model(task, fields),
        task.get_data_table(),
        presenter.build_report(),
        presenter.build_charts,
        stop_reason is None,
        protected_paths,
    )


def create_task(
    lab: Lab, sources: Mapping[str, Sequence[Source]], changes: Mapping[str, Any], objects: Mapping[str, Any]
) -> Task[Any]:
    """Create a task from `sources` and `objects` by input name, and `changes` to the default settings."""
    sources, changes, objects = dict(sources), dict(changes), dict(objects)
    for file_input in lab.file_inputs:
        source = next(iter(sources.get(file_input.name, ())), None)
        if (
            file_input.reference_prefix
            and isinstance(source, str)
            and source.startswith(file_input.reference_prefix)
        ):
            objects[file_input.name] = sources.pop(file_input.name)[0]
    for name, control in get_controls(lab.settings_class).items():
        if control.file_input_name and name in changes and str(changes[name]).lower() not in control.choices:
            value = changes.pop(name)
            if control.choices and isinstance(value, str) and not os.path.exists(value):
                raise InputError(f"{name}={value!r} is not a file, nor one of {', '.join(control.choices)}.")
            sources[control.file_input_name] = [value]
    settings = lab.resolve_settings(lab.settings_class(), changes)
    max_megabytes = {file_input.name: file_input.max_megabytes[1] for file_input in lab.file_inputs}
    image_inputs = [file_input.name for file_input in lab.file_inputs if file_input.image_encoder]
    files = {
        input_name: [
            refer_to_file(source)
            if input_name in image_inputs
            else read_file(source, max_megabytes[input_name])
            for source in input_sources
        ]
        for input_name, input_sources in sources.items()
        if input_sources
    }
    return lab.create_task(settings, TaskInputs(files, objects))


def run_to_completion(
    task: Task[Any], show_progress: bool = False, checkpoint_path: FilePath | None = None, force: bool = False
) -> StopReason | None:
    """Step until the task is done. If a signal or a dead worker stops it early, return the reason.

    The file at `checkpoint_path` is loaded if it exists, and saved periodically and at the end.
    """
    save_checkpoint: Callable[[], None] = lambda: None  # noqa: E731
    if checkpoint_path:
        from glassbead.api import checkpoint_file

        checkpoint_file.open_checkpoint(task, checkpoint_path, get_input_paths(task.inputs), force)
        save_checkpoint = partial(checkpoint_file.save_checkpoint, task, checkpoint_path)
    message = ""
    with suppress(KeyboardInterrupt), defer_interrupt(STEP_TIMEOUT_SECONDS) as get_signal:
        try:
            _run_steps(task, show_progress, save_checkpoint, get_signal)
        except WorkerDiedError as error:
            if not task.has_model():
                raise
            message = str(error)
    stop_reason = None if task.done else StopReason(get_signal(), message)
    with defer_interrupt():
        save_checkpoint()
    if stop_reason:
        task.stop()
    return stop_reason


def _run_steps(
    task: Task[Any],
    show_progress: bool,
    save_checkpoint: Callable[[], None],
    get_signal: Callable[[], int | None],
) -> None:
    last_progress_time = last_checkpoint_time = time.monotonic()
    with ExitStack() as stack:
        update_progress = None
        while not task.done and not get_signal():
            task.step()
            now = time.monotonic()
            if now - last_progress_time < PROGRESS_INTERVAL_SECONDS:
                continue
            last_progress_time = now
            if show_progress:
                from glassbead.views.terminal import open_progress_bar

                update_progress = update_progress or stack.enter_context(open_progress_bar())
                update_progress(task.get_progress(), task.get_status())
            if now - last_checkpoint_time > CHECKPOINT_INTERVAL_SECONDS:
                last_checkpoint_time = now
                save_checkpoint()
