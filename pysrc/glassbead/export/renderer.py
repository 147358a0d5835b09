"""Render a file in templates/ as one self-contained module.

A template is valid, linted code. Its directives are comments, written `# @name` or `// @name`:

    SIZES: list[int] = []  # @value     The initialiser is replaced by `values["SIZES"]`.
    return 0.0  # @code equation        The line is replaced by `code["equation"]`, at the same indentation.
    # @if dates                         The lines up to the matching `@endif` are kept if "dates" is in
    # @endif                            `flags`. `@if not dates` is the opposite. Blocks can nest.

A one-line import of a sibling template (`from .mlp import forward`, `import { forward } from "./mlp.js";`)
appends that template, once, without its leading docstring or comment. If the import is marked `@prepend`, that
template comes first instead, so that top-level code can call it. In JavaScript, only the entry template
keeps its `export` keywords. Python's imports of the standard library are merged at the top.

TypeScript has no templates: `typescript` converts those of JavaScript.
"""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glassbead.export.literals import escape_comment, format_literal
from glassbead.export.typescript import convert_to_typescript, finalise_module

if TYPE_CHECKING:
    from glassbead.models.base import ExportLanguage, Language

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
#: The last line of every header. `export --output` replaces only a file that has it.
SIGNATURE = "Exported by glassbead."
CONDITION = re.compile(r" *(?:#|//) @(?:if (?P<negated>not )?(?P<flag>\w+)|endif)")
VALUE = re.compile(
    r"(?m)^(?P<declaration>(?:export )?(?:const )?(?P<name>\w+)(?::.*?)? = ).*(?:#|//) @value$"
)
CODE = re.compile(r"(?m)^(?P<indent> *).*(?:#|//) @code (?P<name>\w+)$")
SIBLING_IMPORT = re.compile(r'from \.(\w+) import .*|import .* from "\./(\w+)\.js";.*')
TYPE_IMPORT = re.compile(r"/\*\* @import .* \*/")  # only the type checker needs these
LIBRARY_IMPORT = re.compile(r"import [\w.]+|from (?P<module>[\w.]+) import (?P<names>.*)")
FILE_COMMENT = re.compile(r'\A(?:""".*?"""\n|(?://[^\n]*\n)+\n)', re.DOTALL)


@dataclass(frozen=True)
class SourceCode:
    """A value that is already formatted as source code, and is inserted unchanged."""

    text: str


@dataclass(frozen=True)
class ModuleSpec:
    """What a model contributes to its module.

    Attributes:
        template_name: The entry template's file name, without its extension.
        header: The lines of the module's leading comment. They may hold users' text, which is escaped.
        values: The data for each `@value` directive, by constant name. Users' text is escaped.
        code: The generated source for each `@code` directive. The caller escapes users' text.
        flags: The names for which an `@if` directive holds.
        types: In TypeScript, the definitions that replace `@typedef`s, by name. The caller escapes users' text.
    """

    template_name: str
    header: Sequence[str]
    values: Mapping[str, Any] = field(default_factory=dict)
    code: Mapping[str, str] = field(default_factory=dict)
    flags: Collection[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)


def render_module(spec: ModuleSpec, language: ExportLanguage, score_summary: str = "") -> str:
    """Return the module for `spec`: its entry template, with the templates that it imports."""
    template_language: Language = "py" if language == "py" else "js"
    sections, library_imports = _collect_sections(spec, template_language)
    separator = "\n\n\n" if language == "py" else "\n\n"
    if language == "ts":
        sections = {
            name: convert_to_typescript(text, name == spec.template_name) for name, text in sections.items()
        }
    # The values are filled in last, since they are large and need no conversion.
    body = CODE.sub(
        lambda match: _format_code(match, spec.code), separator.join(filter(None, sections.values()))
    )
    if language == "ts":
        body = finalise_module(body, spec.types)
    body = VALUE.sub(lambda match: _format_value(match, spec.values, template_language), body)
    header = [*spec.header, "", *([f"Score: {score_summary}"] if score_summary else []), SIGNATURE]
    parts = [_format_header(header, template_language), _merge_imports(library_imports), body]
    return "\n\n".join(filter(None, parts)) + "\n"


def _collect_sections(spec: ModuleSpec, language: Language) -> tuple[dict[str, str], list[re.Match[str]]]:
    """Return the active text of each template by name, in the module's order, and their library imports."""
    template_names = [spec.template_name]
    library_imports: list[re.Match[str]] = []
    sections: dict[str, str] = {}
    for name in template_names:  # grows as sibling imports are found
        lines = []
        for line in _read_active_lines(name, language, spec.flags):
            if match := SIBLING_IMPORT.fullmatch(line):
                if (sibling := match[1] or match[2]) not in template_names:
                    template_names.append(sibling)
                if line.endswith("@prepend"):
                    sections = {sibling: "", **sections}
            elif language == "py" and (match := LIBRARY_IMPORT.fullmatch(line)):
                library_imports.append(match)
            elif not TYPE_IMPORT.fullmatch(line):
                lines.append(line if name == spec.template_name else line.removeprefix("export "))
        sections[name] = _limit_blank_lines("\n".join(lines), language).strip("\n")
    return sections, library_imports


def _read_active_lines(name: str, language: Language, flags: Collection[str]) -> Iterator[str]:
    """Yield the lines of a template that no `@if` directive excludes."""
    text = (TEMPLATE_DIRECTORY / f"{name}.{language}").read_text(encoding="utf-8")
    conditions: list[bool] = []
    for line in FILE_COMMENT.sub("", text).splitlines():
        if not (match := CONDITION.fullmatch(line)):
            if all(conditions):
                yield line
        elif match["flag"]:
            conditions.append((match["flag"] in flags) != bool(match["negated"]))
        else:
            conditions.pop()


def _limit_blank_lines(text: str, language: Language) -> str:
    """Shorten the runs of blank lines that removed imports and excluded blocks leave."""
    max_blank_lines = 1 if language == "js" else 2
    return re.sub(r"\n{3,}", "\n" * (max_blank_lines + 1), text)


def _format_value(match: re.Match[str], values: Mapping[str, Any], language: Language) -> str:
    value = values[match["name"]]
    text = value.text if isinstance(value, SourceCode) else format_literal(value, language)
    return match["declaration"] + text + (";" if language == "js" else "")


def _format_code(match: re.Match[str], code: Mapping[str, str]) -> str:
    return textwrap.indent(code[match["name"]].strip("\n"), match["indent"])


def _format_header(header: Sequence[str], language: Language) -> str:
    lines = [escape_comment(line) for line in header]
    if language == "js":
        return "\n".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])
    return '"""' + "\n".join(lines) + '\n"""'


def _merge_imports(imports: Sequence[re.Match[str]]) -> str:
    names_by_module: dict[str, set[str]] = {}
    for match in imports:
        if match["module"]:
            names_by_module.setdefault(match["module"], set()).update(match["names"].split(", "))
    lines = sorted({match[0] for match in imports if not match["module"]})
    for module, names in sorted(names_by_module.items()):
        lines.append(f"from {module} import {', '.join(sorted(names))}")
    return "\n".join(lines)
