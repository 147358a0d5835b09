"""The commands that are not labs. Each imports what it needs, so that the others start quickly."""

import sys
from collections.abc import Sequence
from pathlib import Path

from glassbead.cli.commands import UTILITY_SUMMARIES
from glassbead.cli.flags import Parser, format_error
from glassbead.cli.output import get_utf8_stdout, print_json, print_report
from glassbead.errors import InputError

MODEL_HELP = "A model file, or lander or tetris for the one that ships with glassbead."


def create_parser(name: str) -> Parser:
    if name == "suggest":
        from glassbead.cli import lab_command
        from glassbead.labs.optimise.experiment_report import SUGGEST_LAB

        return lab_command.create_parser(SUGGEST_LAB, None)
    parser = Parser(name, UTILITY_SUMMARIES[name])
    add_argument = parser.add_argument
    if name in ("predict", "export"):
        add_argument(
            "model",
            metavar="MODEL",
            help=MODEL_HELP if name == "export" else "A model file from Fit, Classify or Images.",
        )
    if name in ("table", "predict"):
        from glassbead.tasks.settings import get_controls
        from glassbead.tasks.tables import TableSettings

        add_argument("file", metavar="FILE", help="A table, or - for standard input.")
        if name == "predict":
            add_argument(
                "more_files",
                metavar="PATH",
                nargs="*",
                help="For an Images model, FILE and each PATH is an image, a directory or a zip file.",
            )
        parser.add_controls(get_controls(TableSettings).values())
        add_argument(
            "--raw",
            action="store_true",
            help="In CSV, put no apostrophe before text that looks like a formula.",
        )
    if name == "table":
        add_argument("--csv", action="store_true", help="Print the clean table.")
    if name == "export":
        add_argument(
            "--to",
            required=True,
            choices=["js", "ts", "py", "onnx"],
            type=str.lower,
            help="The language; onnx is for Images.",
        )
        add_argument(
            "--output",
            metavar="PATH",
            help="The file to write. For Images: a directory, or a .zip or .onnx file.",
        )
        parser.add_force_flag()
    if name == "serve":
        add_argument(
            "--port",
            type=int,
            metavar="N",
            help="The port (default 8642; 0 for any). Saved work belongs to it.",
        )
        add_argument(
            "--host", default="127.0.0.1", help="The address to listen on (default: this computer only)."
        )
        add_argument("--no-open", action="store_true", help="Do not open a browser.")
    elif name == "build":
        add_argument(
            "directory",
            metavar="DIR",
            type=Path,
            help="A new or empty directory, or one that holds an earlier build.",
        )
    else:
        add_argument("--json", action="store_true", help="Print one JSON object and nothing else.")
    return parser


def run_table(arguments: Sequence[str]) -> None:
    from glassbead.api.functions import read_table
    from glassbead.labs import tables
    from glassbead.tasks.tables import summarise_table, to_data_table
    from glassbead.views.csv_writer import write_csv

    options, changes = create_parser("table").parse_arguments(arguments)
    table = read_table(options.file, **changes)
    if options.json:
        print_json(summarise_table(table))
    elif options.csv:
        clean = to_data_table(table)
        write_csv(get_utf8_stdout(), clean.header, clean.iterate_rows(), raw=options.raw)
    else:
        print_report(tables.build_table_report(table))


def run_predict(arguments: Sequence[str]) -> None:
    from glassbead.api.files import read_file
    from glassbead.api.functions import load
    from glassbead.formatting import format_count
    from glassbead.models.base import TableModel
    from glassbead.tasks.base import TaskInputs
    from glassbead.tasks.prediction import PredictedTable
    from glassbead.tasks.tables import TableSettings, load_table
    from glassbead.views.csv_writer import write_csv

    options, changes = create_parser("predict").parse_arguments(arguments)
    model = load(options.model)
    if model.kind == "images":
        from glassbead.cli.image_commands import print_predictions

        print_predictions(model, [options.file, *options.more_files], options.json, options.raw)
        return
    if options.more_files:
        raise InputError(f"{options.model} predicts from one table; got {1 + len(options.more_files)} files.")
    if not isinstance(model, TableModel):
        raise InputError(
            f"{options.model} does not predict from a table. Use a model saved by fit or classify."
        )
    inputs = TaskInputs(files={"file": [read_file(options.file)]})
    table = load_table(inputs, TableSettings().with_changes(changes), verbatim=True)
    assert table is not None
    output = PredictedTable(model, table)
    if options.json:
        print_json(output.compute_typed_outputs())
    else:
        write_csv(get_utf8_stdout(), output.header, output.iterate_rows(), raw=options.raw)
    if output.errors:
        row_count_text = format_count(len(output.errors), "row")
        print(
            format_error(InputError(f"No prediction for {row_count_text}: {output.errors[0]}.")),
            file=sys.stderr,
        )


def run_suggest(arguments: Sequence[str]) -> None:
    from glassbead.cli.lab_command import run_command
    from glassbead.labs.optimise.experiment_report import SUGGEST_LAB

    run_command(SUGGEST_LAB, arguments)


def run_export(arguments: Sequence[str]) -> None:
    from glassbead.api.functions import load
    from glassbead.export import export_model

    options, _ = create_parser("export").parse_arguments(arguments)
    model = load(options.model)
    if warning := model.get_privacy_warning():
        print(warning, file=sys.stderr)
    if options.to == "onnx" and model.kind != "images":
        raise InputError(
            f"Only an Images model exports to ONNX. Export {options.model} with --to js, ts or py."
        )
    if options.to == "onnx" and not options.output:
        raise InputError("--to onnx needs --output: a directory, or the name of a .zip or .onnx file.")
    if options.output and (options.output != "-" or options.to == "onnx"):
        from glassbead.export.files import write_export

        paths = write_export(
            model, options.to, options.output, options.force, {"the model file": options.model}
        )
        if options.json:
            print_json({"files": paths})
        else:
            print("\n".join(paths))
        return
    code = export_model(model, options.to)
    if options.json:
        print_json({"code": code})
    else:
        get_utf8_stdout().write(code)


def run_serve(arguments: Sequence[str]) -> None:
    from glassbead.site.server import serve_site

    options, _ = create_parser("serve").parse_arguments(arguments)
    serve_site(options.host, options.port, not options.no_open)


def run_build(arguments: Sequence[str]) -> None:
    from glassbead.site import copy_site

    options, _ = create_parser("build").parse_arguments(arguments)
    copy_site(options.directory)
    print(f"The site is in {options.directory}. Any static host can serve it, under any path.")


HANDLERS = {
    "table": run_table,
    "predict": run_predict,
    "suggest": run_suggest,
    "export": run_export,
    "serve": run_serve,
    "build": run_build,
}
