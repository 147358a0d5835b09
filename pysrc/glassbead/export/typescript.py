"""Converts a JavaScript template to TypeScript, by moving its JSDoc types into the syntax.

A template may use these forms:

    @typedef {T} Name                   Also `@typedef {object} Name`, followed by `@property` tags.
    @type {T}                           Above a `const` or a `let`.
    @param, @returns, @template         Above a `function`.
    /** @type {T} */ (expression)       A cast.
    (/** @type {T} */ name) => …        An arrow function's parameter.

A subscript gets a non-null assertion, unless `??` or `?.` follows it. Destructuring gets none, so under
`noUncheckedIndexedAccess` it needs a tuple type.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from glassbead.export.javascript_tokens import find_identifiers, iterate_tokens

DOCUMENTED_CODE = re.compile(
    r"^(?P<indent> *)/\*\*(?P<comment>(?:(?!\*/).)*)\*/\n"
    r"(?P<code> *(?:export )?(?:(?:const|let) (?:\w+|\{[^}]*\}|\[[^\]]*\])"
    r"|(?:async )?function\*? \w+\(.*?\) \{$))?",
    re.DOTALL | re.MULTILINE,
)
SIGNATURE = re.compile(r"(?P<prefix>[^(]*)\((?P<parameters>.*)\) \{", re.DOTALL)
INLINE_TYPE = re.compile(r"/\*\* @type \{(.*)\} \*/")
#: What follows a subscript that needs no assertion: an assignment, or a test for undefined.
UNASSERTED_SUFFIX = re.compile(r" = | \?\?|\?\.| [!=]== undefined")
DECLARATION = re.compile(r"^(?:async )?(?:function\*?|const|let|type) (\w+)", re.MULTILINE)
TYPE_DECLARATION = re.compile(r"^(?:export )?type (\w+) = ", re.MULTILINE)


class _Tag(NamedTuple):
    keyword: str
    type: str
    text: str


def convert_to_typescript(source: str, exports_types: bool) -> str:
    """Return a template as TypeScript. Its directives are kept. `source` must hold no users' text."""
    source = _convert_inline_types(_assert_subscripts(source))
    return DOCUMENTED_CODE.sub(lambda match: _convert_comment(match, exports_types), source)


def finalise_module(source: str, types: Mapping[str, str]) -> str:
    """Return a whole module without its unused declarations, which `noUnusedLocals` rejects.

    Each of `types`, a definition by name, replaces the template's type of that name. They are exported,
    and come first.
    """
    replaced, statements = [], []
    for statement in _split_statements(source):
        match = TYPE_DECLARATION.search(statement)
        if match and match[1] in types:
            replaced.append(f"{statement[: match.start()]}export type {match[1]} = {types[match[1]]};\n\n")
        else:
            statements.append(statement)
    names = [match[1] if (match := DECLARATION.search(statement)) else None for statement in statements]
    used_names: set[str | None] = {None, *find_identifiers("".join(replaced))}
    used_indices: set[int] = set()
    while indices := {index for index, name in enumerate(names) if name in used_names} - used_indices:
        used_indices |= indices
        used_names.update(*(find_identifiers(statements[index]) for index in indices))
    # A removed statement leaves its trailing blank line, which separates its neighbours.
    kept = (
        statement if index in used_indices else "\n" * statement.endswith("\n\n")
        for index, statement in enumerate(statements)
    )
    return re.sub(r"\n{3,}", "\n\n", "".join([*replaced, *kept])).strip("\n")


def _split_statements(source: str) -> Iterator[str]:
    """Yield each top-level statement, with the comment above it and the blank lines below it."""
    lines: list[str] = []
    has_code = False
    for line in source.split("\n"):
        if has_code and re.match(r"[\w/]", line):
            yield "\n".join(lines) + "\n"
            lines, has_code = [], False
        lines.append(line)
        has_code = has_code or bool(re.match(r"\w", line))
    yield "\n".join(lines)


def _assert_subscripts(source: str) -> str:
    parts, is_subscript_stack = [], []
    for token in iterate_tokens(source):
        parts.append(token.text)
        if token.text == "[":
            is_subscript_stack.append(token.follows_operand)
        elif token.text == "]" and is_subscript_stack.pop():
            parts.append("" if UNASSERTED_SUFFIX.match(source, token.end) else "!")
    return "".join(parts)


def _convert_inline_types(source: str) -> str:
    parts: list[str] = []
    closers: list[str] = []
    tokens = iterate_tokens(source)
    for token in tokens:
        match = INLINE_TYPE.fullmatch(token.text)
        if match and source.startswith(" ", token.end):
            _, operand = next(tokens), next(tokens)
            if operand.text == "(":
                closers.append(f" as {match[1]})")
            parts.append("(" if operand.text == "(" else f"{operand.text}: {match[1]}")
        else:
            if token.text == "(":
                closers.append(")")
            parts.append(closers.pop() if token.text == ")" else token.text)
    return "".join(parts)


def _convert_comment(match: re.Match[str], exports_types: bool) -> str:
    description, tags = _parse_comment(match["comment"])
    code = match["code"] or ""
    lines = description.splitlines()
    for keyword, type_text, text in tags:
        if keyword == "typedef":
            name, _, text = text.partition(" ")
            definition = _format_properties(tags) if type_text == "object" else type_text
            code = f"{'export ' * exports_types}type {name} = {definition};\n{code}"
        elif keyword == "type":
            code += f": {' '.join(type_text.split())}"
        elif keyword == "param" and " " in text:
            name, _, text = text.partition(" ")
            text = f"@param {name.strip('[]')} {text.strip()}"
        elif keyword == "returns" and text:
            text = f"@returns {text}"
        else:
            continue
        lines += text.splitlines()
    if code.endswith(") {"):
        code = _annotate_function(code, tags)
    return _format_comment(lines, match["indent"]) + code


def _parse_comment(comment: str) -> tuple[str, list[_Tag]]:
    """Return a JSDoc comment's description and its tags."""
    description, *tag_texts = re.split(r"(?m)^@", re.sub(r"(?m)^ *\*(?: |$)", "", comment).strip())
    tags = []
    for tag_text in tag_texts:
        keyword, _, rest = tag_text.strip().partition(" ")
        depth = type_end = 0
        while rest.startswith("{") and (depth or not type_end):
            depth += {"{": 1, "}": -1}.get(rest[type_end], 0)
            type_end += 1
        tags.append(_Tag(keyword, rest[:type_end][1:-1], rest[type_end:].strip()))
    return description.strip(), tags


def _format_comment(lines: Sequence[str], indent: str) -> str:
    if len(lines) <= 1:
        return "".join(f"{indent}/** {line} */\n" for line in lines)
    return "".join(
        [f"{indent}/**\n", *(f"{indent} * {line}".rstrip() + "\n" for line in lines), f"{indent} */\n"]
    )


def _format_properties(tags: Sequence[_Tag]) -> str:
    lines = []
    for tag in tags:
        if tag.keyword == "property":
            name, _, description = tag.text.partition(" ")
            name = f"{name.strip('[]')}?" if name.startswith("[") else name
            lines.append(f"{_format_comment(description.splitlines(), '  ')}  {name}: {tag.type};\n")
    return "{\n" + "".join(lines) + "}"


def _annotate_function(code: str, tags: Sequence[_Tag]) -> str:
    """Return a function's first line with the types of `tags`, which must list every parameter in order."""
    match = SIGNATURE.fullmatch(code)
    assert match, code
    parameters = []
    parameter_tags = [tag for tag in tags if tag.keyword == "param"]
    for (pattern, default), tag in zip(_split_parameters(match["parameters"]), parameter_tags, strict=True):
        optional_mark = "?" * (tag.text.startswith("[") and not default)
        parameters.append(f"{pattern}{optional_mark}: {tag.type}{f' = {default}' if default else ''}")
    type_parameters = ", ".join(tag.text for tag in tags if tag.keyword == "template")
    return_type = "".join(f": {tag.type}" for tag in tags if tag.keyword == "returns")
    prefix = match["prefix"] + (f"<{type_parameters}>" if type_parameters else "")
    return f"{prefix}({', '.join(parameters)}){return_type} {{"


def _split_parameters(source: str) -> Iterator[tuple[str, str]]:
    """Yield each parameter's name or pattern, and its default value or ""."""
    depth, parts = 0, [""]
    for token in iterate_tokens(source + ","):
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if token.text == "," and not depth:
            if parts[0].strip():
                yield parts[0].strip(), "=".join(parts[1:]).strip()
            parts = [""]
        elif token.text == "=" and not depth:
            parts.append("")
        else:
            parts[-1] += token.text
