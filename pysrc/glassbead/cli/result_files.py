"""The files that `--save`, `--numbers` and `--plot` name."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from glassbead.api.files import get_input_paths
from glassbead.api.interrupts import defer_interrupt
from glassbead.errors import InputError
from glassbead.labs.base import Lab
from glassbead.labs.downloads import encode_csv
from glassbead.labs.scores import get_scored_model
from glassbead.serialization import output_files
from glassbead.serialization.output_files import FilePath
from glassbead.tasks.base import Task

STANDARD_OUTPUT = "-"


def check_result_paths(task: Task[Any], options: Namespace) -> None:
    """Raise InputError, before any training, for an output that would destroy something."""
    if [options.save, options.numbers, options.plot].count(STANDARD_OUTPUT) + options.json > 1:
        raise InputError("Only one of --json, --save -, --numbers - and --plot - can use standard output.")
    protected_paths: dict[str, FilePath | int] = {**get_input_paths(task.inputs), "standard output": 1}
    for flag, path in {
        "--checkpoint": options.checkpoint,
        "--save": options.save,
        "--numbers": options.numbers,
        "--plot": options.plot,
    }.items():
        if path and path != STANDARD_OUTPUT:
            output_files.check_writable(path)
            output_files.check_distinct(path, protected_paths)
            protected_paths[f"the file for {flag}"] = path
    if _needs_consent(options.save, options.force):
        output_files.check_replaceable(options.save, output_files.is_model_file(options.save), "a model file")
    _check_data_table_path(options, header=None)
    if options.plot and options.plot != STANDARD_OUTPUT:
        from glassbead.api.plot_file import check_plot_path

        check_plot_path(options.plot, options.force)


def write_result_files(lab: Lab, task: Task[Any], options: Namespace) -> None:
    """Write the model, the numbers and the charts. A first Ctrl-C does not interrupt this."""
    with defer_interrupt():
        if options.save:
            model = get_scored_model(task)
            if model is None:
                raise InputError("This run made no model, so nothing was saved.")
            _write_output(options.save, model.to_bytes())
            if warning := model.get_privacy_warning():
                print(warning, file=sys.stderr)
        if options.numbers:
            table = task.get_data_table()
            if table is None:
                raise InputError("This run made no numbers, so none were saved.")
            _check_data_table_path(options, table.header)
            _write_output(options.numbers, encode_csv(table))
        if options.plot:
            from glassbead.api.plot_file import encode_plot

            _write_output(options.plot, encode_plot(lab.create_presenter(task).build_charts()))


def _needs_consent(path: str | None, force: bool) -> bool:
    return bool(path and path != STANDARD_OUTPUT and not force and output_files.has_content(path))


def _check_data_table_path(options: Namespace, header: Sequence[str] | None) -> None:
    if _needs_consent(options.numbers, options.force):
        is_replaceable = output_files.is_data_table_file(options.numbers, header)
        output_files.check_replaceable(options.numbers, is_replaceable, "a file of this command's numbers")


def _write_output(path: str, data: bytes) -> None:
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
    else:
        output_files.write_file(path, data)
