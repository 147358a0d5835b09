"""`glassbead LAB`: the command of any lab, derived from its description."""

import sys
from collections.abc import Sequence
from contextlib import closing

from glassbead import labs
from glassbead.api.runner import create_task, run_to_completion
from glassbead.cli.commands import UTILITY_SUMMARIES
from glassbead.cli.flags import Parser
from glassbead.cli.output import print_json, print_report, redirect_stdout_to_stderr
from glassbead.errors import InputError
from glassbead.labs.base import Lab, Subcommand
from glassbead.tasks.settings import get_controls

FILE_HELP = "Your file, or - for standard input."
IMAGES_HELP = "A directory or zip file with a directory of images for each class."


def run_lab_command(lab_name: str, arguments: Sequence[str]) -> None:
    run_command(labs.load_lab(lab_name), arguments)


def run_command(lab: Lab, arguments: Sequence[str]) -> None:
    subcommand = None
    if lab.subcommands:
        subcommand, arguments = _split_subcommand(lab, arguments)
    options, changes = create_parser(lab, subcommand).parse_arguments(arguments)
    sources = {}
    for file_input in lab.file_inputs:
        if paths := getattr(options, f"input_{file_input.name}", None):
            sources[file_input.name] = [paths] if isinstance(paths, str) else paths
    if subcommand:
        changes = {**subcommand.fixed_settings, **changes}
    has_result_files = bool(options.save or options.numbers or options.plot or options.checkpoint)
    with redirect_stdout_to_stderr():
        task = create_task(lab, sources, changes, {})
    with closing(task):
        if has_result_files:
            from glassbead.cli import result_files

            result_files.check_result_paths(task, options)
        with redirect_stdout_to_stderr():
            stop_reason = run_to_completion(task, sys.stderr.isatty(), options.checkpoint, options.force)
    if stop_reason:
        print(f"Stopped early: this is the best so far. {stop_reason.message}".strip(), file=sys.stderr)
    try:
        if has_result_files:
            result_files.write_result_files(lab, task, options)
    finally:
        if options.json:
            print_json(task.get_result())
        elif "-" not in (options.save, options.numbers, options.plot):
            print_report(lab.create_presenter(task).build_report())


def create_parser(lab: Lab, subcommand: Subcommand | None) -> Parser:
    lab_controls = get_controls(lab.settings_class)
    if subcommand:
        parser = Parser(f"{lab.name} {subcommand.name}", subcommand.help)
        flag_names = [*subcommand.flags, "seed"]
    else:
        parser = Parser(lab.name, (labs.LAB_SUMMARIES | UTILITY_SUMMARIES)[lab.name])
        flag_names = list(lab_controls)
    for argument in subcommand.arguments if subcommand else ():
        parser.add_argument(
            f"input_{argument.input_name}", metavar=argument.name.upper(), nargs="?", help=argument.help
        )
    inputs_with_setting = {control.file_input_name for control in lab_controls.values()}
    for file_input in lab.file_inputs:
        destination = f"input_{file_input.name}"
        if file_input.has_flag and file_input.name not in inputs_with_setting:
            parser.add_argument(
                f"--{file_input.name}", dest=destination, metavar="FILE", help=file_input.label
            )
        elif file_input.name == "file" and not subcommand:
            parser.add_argument(
                destination,
                metavar="DIR" if file_input.image_encoder else "FILE",
                nargs="*" if file_input.multiple else "?",
                help=f"{IMAGES_HELP if file_input.image_encoder else FILE_HELP} Without one, the worked example runs.",
            )
    parser.add_controls(lab_controls[name] for name in flag_names)
    parser.add_argument("--json", action="store_true", help="Print one JSON object and nothing else.")
    parser.add_argument("--save", metavar="FILE", help="Write the model file.")
    parser.add_argument(
        "--numbers", metavar="FILE", help="Write the numbers behind the result as CSV; - is standard output."
    )
    parser.add_argument("--plot", metavar="FILE", help="Write the charts as SVG; - is standard output.")
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        help="For long runs: keep the progress in this file, and resume from it if it exists.",
    )
    parser.add_force_flag()
    return parser


def _split_subcommand(lab: Lab, arguments: Sequence[str]) -> tuple[Subcommand, Sequence[str]]:
    """Return the named subcommand, or the lab's first if none is named, and the remaining arguments."""
    subcommands = {subcommand.name: subcommand for subcommand in lab.subcommands}
    if arguments and arguments[0] in ("-h", "--help"):
        print(f"usage: glassbead {lab.name} {'|'.join(subcommands)} [options]\n")
        print("\n".join(f"  {subcommand.name:<8}{subcommand.help}" for subcommand in lab.subcommands))
        raise SystemExit(0)
    if not arguments or arguments[0].startswith("-"):
        return lab.subcommands[0], arguments
    if arguments[0] not in subcommands:
        raise InputError(
            f"{lab.name} has no command called {arguments[0]!r}. It has: {', '.join(subcommands)}."
        )
    return subcommands[arguments[0]], arguments[1:]
