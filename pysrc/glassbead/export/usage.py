"""The few lines that use a model's export or its model file, with the model's own columns and names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from glassbead.export.literals import format_literal
from glassbead.serialization.registry import import_object

if TYPE_CHECKING:
    from glassbead.models.base import ExportLanguage, Language, Model


@dataclass(frozen=True)
class Example:
    """One use of a module, as source code in one language.

    Attributes:
        name: The exported function or constant.
        arguments: The arguments of the call; None for a constant.
        variables: The value of each variable that the arguments use, by name.
        types: The exported TypeScript type of a variable, by its name.
        method: The name on the loaded model, where it differs from `name`.
    """

    name: str
    arguments: str | None = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
    method: str = ""
    is_async: bool = False

    def format_expression(self, name: str) -> str:
        return name if self.arguments is None else f"{name}({self.arguments})"


def format_export_usage(model: Model, language: ExportLanguage, module_name: str) -> str:
    """Return a script that imports the export from the file `module_name` beside it, and prints an answer."""
    example = EXAMPLE_FACTORIES[model.kind](model, "py" if language == "py" else "js")
    expression = example.format_expression(example.name)
    if language == "py":
        return _format_python(f"from {module_name} import {example.name}", example.variables, expression)
    types = example.types if language == "ts" else {}
    imports = ", ".join([example.name, *(f"type {name}" for name in types.values())])
    lines = [f'import {{ {imports} }} from "./{module_name}{".js" * (language == "js")}";', ""]
    for name, value in example.variables.items():
        lines.append(f"const {name}{f': {types[name]}' if name in types else ''} = {value};")
    return "\n".join([*lines, f"console.log({'await ' * example.is_async}{expression});"])


def format_file_usage(model: Model, file_name: str) -> str:
    """Return a Python script that loads the model file `file_name`, and prints an answer."""
    example = EXAMPLE_FACTORIES[model.kind](model, "py")
    variables = {"model": f"glassbead.load({format_literal(file_name, 'py')})", **example.variables}
    expression = example.format_expression(f"model.{example.method or example.name}")
    return _format_python("import glassbead", variables, expression)


def _format_python(import_line: str, variables: Mapping[str, str], expression: str) -> str:
    assignments = [f"{name} = {value}" for name, value in variables.items()]
    return "\n".join([import_line, "", *assignments, f"print({expression})"])


def _format_options(options: Mapping[str, Any], language: Language) -> str:
    """Return keyword arguments for Python, or an options object for JavaScript."""
    separator = "=" if language == "py" else ": "
    text = ", ".join(name + separator + format_literal(value, language) for name, value in options.items())
    return text if language == "py" else f"{{ {text} }}"


def _create_table_example(model: Any, language: Language) -> Example:
    # The page has this module only in a lab that reads tables.
    row = import_object("glassbead.export.columns:create_example_row")(model)
    return Example("predict", "row", {"row": format_literal(row, language)}, {"row": "Row"})


def _create_image_example(model: Any, language: Language) -> Example:
    if language == "py":
        return Example("predict", '"photo.jpg"')
    return Example("predict", "image", {"image": 'await (await fetch("photo.jpg")).blob()'}, is_async=True)


def _create_forecast_example(model: Any, language: Language) -> Example:
    arguments = [str(model.horizon)]
    if len(model.forecasters) > 1:
        arguments.append(_format_options({"series": next(iter(model.forecasters))}, language))
    return Example("forecast", ", ".join(arguments), method="predict")


def _create_tetris_example(model: Any, language: Language) -> Example:
    boards = {
        "js": "Array.from({ length: 20 }, () => Array(10).fill(0))",
        "py": "[[0] * 10 for _ in range(20)]",
    }
    return Example("choose", 'board, "T"', {"board": boards[language]})


def _create_maze_example(model: Any, language: Language) -> Example:
    row, column = model.maze.get_position(model.maze.start_cell)
    return Example("predict", "row, column", {"row": str(row), "column": str(column)})


def _create_agent_example(model: Any, language: Language) -> Example:
    interface = model.interface
    observation = [start for start, _ in interface.observation_categories] or [
        0
    ] * interface.observation_length
    return Example("predict", "observation", {"observation": format_literal(observation, language)})


#: By model kind.
EXAMPLE_FACTORIES: dict[str, Callable[[Any, Language], Example]] = {
    "linear": _create_table_example,
    "formula": _create_table_example,
    "learner": _create_table_example,
    "images": _create_image_example,
    "settings": lambda model, language: Example("best", None),
    "forecast": _create_forecast_example,
    "chance": lambda model, language: Example("draw", _format_options({"count": 10, "seed": 1}, language)),
    "write": lambda model, language: Example("generate", _format_options({"seed": 1}, language)),
    "tetris": _create_tetris_example,
    "maze": _create_maze_example,
    "agent": _create_agent_example,
    "lander": lambda model, language: Example(
        "predict", "observation", {"observation": "[0, 1.4, 0, -0.5, 0, 0, 0, 0]"}
    ),
}
