"""Generate a typed Python function for each lab from its settings: python tools/generate_api.py"""

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from glassbead import labs
from glassbead.api.arguments import LABS_WITH_TARGET
from glassbead.cli.flags import format_help
from glassbead.labs.base import Lab
from glassbead.tasks.settings import Control, get_controls

OUTPUT_PATH = Path(__file__).parents[1] / "pysrc/glassbead/api/lab_functions.py"
PREAMBLE = '''"""One function for each lab. tools/generate_api.py generates this file from the labs' settings."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from glassbead.api.arguments import call_lab
from glassbead.api.files import Source
from glassbead.api.result import Result
'''
COMMON_PARAMETERS = [
    ("progress: bool = False", "Show a progress bar on standard error."),
    (
        "checkpoint: str | os.PathLike[str] | None = None",
        "A file that stores the progress, and is resumed if it exists.",
    ),
    ("force: bool = False", "Replace a file at `checkpoint` that is not a checkpoint."),
    ("**other_settings: Any", "Further file inputs by name, and settings that only the page shows."),
]


def format_annotation(control: Control) -> str:
    annotation = control.type
    if control.choices and control.type == "str":
        annotation = f"Literal{list(control.choices)}"
    if control.file_input_name:
        annotation = f"{annotation} | Source" if control.choices else "Source"
    if control.multiple:
        annotation = "Iterable[Any] | Mapping[Any, Any]"
    return f"{annotation} | None"


def iterate_parameters(lab: Lab) -> Iterator[tuple[str, str]]:
    """Yield each parameter's declaration and description. A separator has no description."""
    if lab.subcommands:
        names = [subcommand.name for subcommand in lab.subcommands]
        descriptions = (f'"{subcommand.name}": {subcommand.help}' for subcommand in lab.subcommands)
        yield f"subcommand: Literal{names} | None = None", " ".join(descriptions)
    else:
        yield "source: Any = None", "The input: a path, bytes or data. Without one, the worked example runs."
    if lab.name in LABS_WITH_TARGET:
        yield "target: Any = None", "The value to predict for each row, if `source` has no such column."
    yield "/", ""
    if signatures := [
        f'For "{subcommand.name}": {", ".join(argument.name for argument in subcommand.arguments)}.'
        for subcommand in lab.subcommands
        if subcommand.arguments
    ]:
        yield "*sources: Any", " ".join(["Paths or objects, which are also keywords.", *signatures])
    else:
        yield "*", ""
    for name, control in get_controls(lab.settings_class).items():
        if control.interface != "page":
            is_target = name == "y" and lab.name in LABS_WITH_TARGET  # it may hold values too
            yield f"{name}: {'Any' if is_target else format_annotation(control)} = None", format_help(control)
    yield from COMMON_PARAMETERS


def generate_function(lab: Lab) -> str:
    parameters = list(iterate_parameters(lab))
    lines = [
        f"def {lab.name}({', '.join(declaration for declaration, _ in parameters)},) -> Result:",
        f'    """{labs.LAB_SUMMARIES[lab.name]}',
        "",
        "    A setting that is None has its default value.",
        "",
        "    Args:",
    ]
    for declaration, description in parameters:
        if description:
            entry = f"{declaration.partition(':')[0].lstrip('*')}: {description}".replace("\\", "\\\\")
            lines += textwrap.wrap(entry, 110, initial_indent=" " * 8, subsequent_indent=" " * 12)
    return "\n".join([*lines, '    """', f'    return call_lab("{lab.name}", locals())'])


def generate_module() -> str:
    source = "\n\n".join([PREAMBLE, *(generate_function(labs.load_lab(name)) for name in labs.LAB_SUMMARIES)])
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(OUTPUT_PATH)]
    return subprocess.check_output(formatter, input=source, encoding="utf-8")


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_module(), encoding="utf-8")
