"""Loads the objective function and its search space: a callable, Python, JavaScript or a program."""

from typing import Any

from glassbead.engines.optimisers.space import SearchSpace
from glassbead.errors import InputError
from glassbead.inputs.objective_function import build_search_space, get_default_ranges, parse_search_space
from glassbead.inputs.objective_function_javascript import SPACE_EXAMPLE, JavaScriptFunction, is_javascript
from glassbead.inputs.objective_function_ranges import SPEC_SYNTAX_HELP, parse_range_specs
from glassbead.inputs.user_code import UserFunction
from glassbead.inputs.user_javascript import JAVASCRIPT_EXTENSIONS
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise.examples import EXAMPLE_SOURCES
from glassbead.tasks.optimise.settings import OptimiseSettings


def load_objective(settings: OptimiseSettings, inputs: TaskInputs) -> tuple[Any, SearchSpace]:
    """Return the function and its space. `settings.space` overrides the function's own ranges by name."""
    ranges = parse_range_specs(settings.space)
    if settings.command:
        from glassbead.inputs.objective_function_command import CommandFunction

        if inputs.get_file() or "file" in inputs.objects:
            raise InputError("There is both a function and a command. Give only one.")
        if not ranges:
            raise InputError(f"command needs a space, with a range for each {{name}}: {SPEC_SYNTAX_HELP}.")
        return CommandFunction(settings.command, list(ranges), settings.timeout), build_search_space(ranges)
    function = _load_function(settings, inputs)
    if isinstance(function, JavaScriptFunction):
        try:
            if not (ranges := function.get_ranges() | ranges):
                raise InputError(f"There are no ranges to search. Add them to the code: {SPACE_EXAMPLE}")
            return function, build_search_space(ranges)
        except InputError:
            function.close()
            raise
    if ranges and callable(function):
        return function, parse_search_space(function, get_default_ranges(function) | ranges)
    return function, parse_search_space(function, inputs.objects.get("space"))


def _load_function(settings: OptimiseSettings, inputs: TaskInputs) -> Any:
    """Return the caller's object, or the function `cost` in the input file or in `settings.code`."""
    if "file" in inputs.objects:
        return inputs.objects["file"]
    source, filename, directory = settings.code, "your code", ""
    if file := inputs.get_file():
        from glassbead.inputs.decode import decode_file

        source, filename, directory = decode_file(file), file.name, file.directory
    elif settings.space:
        raise InputError(
            "There is a space, but nothing to search. Give a file that defines cost, or a command."
        )
    elif not source.strip():
        fixes = {label: {"code": source} for label, source in EXAMPLE_SOURCES.items()}
        raise InputError("The code is empty. Write a function called cost, or start from an example.", fixes)
    if filename.lower().endswith(JAVASCRIPT_EXTENSIONS) or (
        not filename.endswith(".py") and is_javascript(source)
    ):
        return JavaScriptFunction(source, filename, directory, settings.timeout)
    return UserFunction(source, "cost", filename, directory)
