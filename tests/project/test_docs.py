"""The manual's examples run, its links resolve, and the generated files are up to date.

Each page's sh and python blocks run in order in one empty directory. `<!-- slow -->` above a block
means that it is only parsed.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from glassbead import labs
from glassbead.cli import lab_command, utility_commands
from glassbead.cli.commands import UTILITY_SUMMARIES

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
CODE_BLOCK = re.compile(r"(<!-- slow -->\s*)?```(sh|python)\n(.*?)```", re.DOTALL)


def parse_commands(script):
    for line in re.findall(r"(?m)^glassbead (.*)", script.replace("\\\n", " ")):
        name, *arguments = shlex.split(re.split(r" [>|] ", line)[0], comments=True)
        if name in UTILITY_SUMMARIES:
            utility_commands.create_parser(name).parse_arguments(arguments)
            continue
        lab = labs.load_lab(name)
        subcommands = {subcommand.name: subcommand for subcommand in lab.subcommands}
        subcommand = subcommands[arguments.pop(0)] if subcommands else None
        _, changes = lab_command.create_parser(lab, subcommand).parse_arguments(arguments)
        changes.pop("weights", None)  # it may name a file
        lab.settings_class().with_changes(changes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if CODE_BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "example"}
    for slow, language, source in CODE_BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            code = compile(source, page.name, "exec")
            if not slow:
                exec(code, namespace)
        elif slow:
            parse_commands(source)
        else:
            process = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", source], capture_output=True, text=True
            )
            assert process.returncode == 0, f"{source}\n{process.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_reference_is_up_to_date():
    generator = runpy.run_path(str(CHECKOUT / "tools/generate_reference.py"))
    expected = generator["generate_page"]()
    assert generator["OUTPUT_PATH"].read_text(encoding="utf-8") == expected, "run tools/generate_reference.py"


def test_lab_functions_are_up_to_date():
    generator = runpy.run_path(str(CHECKOUT / "tools/generate_api.py"))
    expected = generator["generate_module"]()
    assert generator["OUTPUT_PATH"].read_text(encoding="utf-8") == expected, "run tools/generate_api.py"
