"""Write docs/reference.md from the commands' own flags: python tools/generate_reference.py"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from glassbead import labs
from glassbead.cli import lab_command, utility_commands
from glassbead.cli.commands import UTILITY_SUMMARIES
from glassbead.cli.flags import Parser
from glassbead.host.form import format_setting, get_page_controls
from glassbead.labs.base import Subcommand

OUTPUT_PATH = Path(__file__).parents[1] / "docs/reference.md"
COMMON_OPTIONS = {"help", "json", "save", "numbers", "checkpoint", "force", "seed"}
INTRODUCTION = """# Every flag and setting

`python tools/generate_reference.py` writes this page from the labs' own descriptions.
[The command and Python](command.md) has what all commands share.
A flag such as `--min-words` is `min_words` in Python and in a link.
"""


def escape_cell(text: str) -> str:
    return text.replace("%%", "%").replace("|", "\\|").replace("<", "&lt;").replace("*", "\\*")


def generate_section(parser: Parser, excluded_names: set[str]) -> Iterator[str]:
    yield f"\n## {parser.prog}\n\n{parser.description}\n\n| argument | meaning |\n|---|---|"
    for action in parser._actions:
        if action.dest not in excluded_names:
            yield f"| {format_argument(action)} | {escape_cell(action.help or '')} |"


def format_argument(action: argparse.Action) -> str:
    value = (
        "" if action.nargs == 0 else str(action.metavar or "|".join(action.choices or [action.dest.upper()]))
    )
    ellipsis = " ..." if action.nargs in ("+", "*") else ""
    return "`" + f"{', '.join(action.option_strings)} {value}{ellipsis}".strip().replace("|", "\\|") + "`"


def generate_lines() -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    reader_options = {control.name for control in utility_commands.create_parser("table").controls}
    for name in labs.LAB_SUMMARIES:
        lab = labs.load_lab(name)
        subcommands: Sequence[Subcommand | None] = lab.subcommands
        for subcommand in subcommands or [None]:
            parser = lab_command.create_parser(lab, subcommand)
            reads_tables = reader_options <= {control.name for control in parser.controls}
            yield from generate_section(
                parser, COMMON_OPTIONS | reader_options if reads_tables else COMMON_OPTIONS
            )
            if reads_tables:
                yield "\nIt also takes the reader's flags, from [`glassbead table`](#glassbead-table)."
        if page_only := [
            control
            for control in get_page_controls(lab.settings_class).values()
            if control.interface == "page"
        ]:
            yield f"\nOnly in the page, and in links to `#/{name}`:\n\n| setting | meaning |\n|---|---|"
            for control in page_only:
                choices = (
                    f" ({', '.join(control.choices)}; default {format_setting(control.default)})"
                    if control.choices
                    else ""
                )
                yield f"| `{control.name}` | {escape_cell(control.help + choices)} |"
    for name in UTILITY_SUMMARIES:
        yield from generate_section(utility_commands.create_parser(name), COMMON_OPTIONS)


def generate_page() -> str:
    return "\n".join(generate_lines()) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_page(), encoding="utf-8")
