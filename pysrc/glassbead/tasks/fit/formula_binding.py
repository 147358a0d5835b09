"""Binding of a formula's variables: each is either a column of the table or a parameter to fit."""

import re
from itertools import product

from glassbead.engines.regression.expression import Expression, get_variable_names, substitute_variables
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list
from glassbead.inputs.formula import parse_formula, substitute_constants
from glassbead.inputs.table import Column, Table
from glassbead.model_selection.split_plan import plan_split
from glassbead.tasks.fit.dataset import RegressionDataset, select_rows, select_target
from glassbead.tasks.fit.settings import FitSettings

MAX_PARAMETERS = 30
MAX_SUGGESTED_COLUMNS = 6


def bind_formula(table: Table, settings: FitSettings) -> tuple[Expression, list[str], RegressionDataset]:
    """Return the expression with the columns' exact names, the parameter names, and the dataset."""
    left_side, expression = parse_formula(settings.formula)
    bound_names = {name for name in get_variable_names(expression) if _find_column(table, name)}
    start_names = set(" ".join(settings.start).replace(",", " ").replace("=", " = ").split())
    bound_names |= start_names
    expression = substitute_constants(expression, bound_names)
    variable_names = get_variable_names(expression)
    bindings = {name: column for name in variable_names if (column := _find_column(table, name))}
    named_columns = [table.column(name) for name in settings.x]
    target_name = _get_target_name(table, settings.y, left_side)
    unbound_names = [name for name in variable_names if name not in bindings and name not in start_names]
    _reject_name_clash(table, bindings, unbound_names, target_name)
    target = select_target(table, target_name, [*bindings.values(), *named_columns])
    _reject_misspelt_columns(table, target, unbound_names, settings)
    bindings = bindings or _bind_x_variable(table, variable_names, named_columns, target)
    for column in bindings.values():
        if not column.is_numeric:
            raise InputError(
                f"The column {column.name} holds words, and a formula can use only numbers and dates."
            )
    parameter_names = [name for name in variable_names if name not in bindings]
    if not 0 < len(parameter_names) <= MAX_PARAMETERS:
        raise InputError(
            f"The formula has {format_count(len(parameter_names), 'parameter')}; expected 1 to {MAX_PARAMETERS}. "
            f"Any name that is not a column is a parameter; these are columns: {format_list(list(bindings))}."
        )
    split_plan = plan_split(table, target, settings.split, settings.group, settings.time)
    dataset = select_rows(table, target, list(dict.fromkeys(bindings.values())), "skip", [], split_plan)
    if dataset.row_count < len(parameter_names):
        raise InputError(
            f"The formula has {len(parameter_names)} parameters, and there are only {dataset.row_count} rows."
        )
    column_names = {name: column.name for name, column in bindings.items()}
    return substitute_variables(expression, column_names), parameter_names, dataset


def _reject_name_clash(
    table: Table, bindings: dict[str, Column], unbound_names: list[str], target_name: str
) -> None:
    """Raise InputError if names that seem to be parameters were bound to columns."""
    other_columns = [column for column in table.columns if column not in bindings.values()]
    has_no_target = not target_name and not any(column.kind == "number" for column in other_columns)
    clashes = {name: column for name, column in bindings.items() if len(name) == 1}
    if clashes and ("x" in unbound_names or (has_no_target and len(clashes) > 1)):
        readings = format_list([f"{name} as the column {column.name}" for name, column in clashes.items()])
        raise InputError(
            f"Names in the formula clash with the table's: it reads {readings}. Give each parameter a name that "
            "no column has, such as p1, and write the input column's name instead of x."
        )


def _reject_misspelt_columns(table: Table, target: Column, names: list[str], settings: FitSettings) -> None:
    """Raise InputError if one of the parameter `names` is one typing error from an input column's name."""
    for name, column in product(names, table.columns):
        if column is not target and _is_misspelling(name.lower(), column.name.lower().replace(" ", "_")):
            identifier = column.name if column.name.isidentifier() else f'"{column.name}"'
            formula = re.sub(
                rf"(?<!\w){re.escape(name)}(?!\w)", identifier.replace("\\", r"\\"), settings.formula
            )
            raise InputError(
                f"The formula has {name}, which is not a column. Did you mean {column.name}? "
                f"To fit {name} as a parameter, give it a start value.",
                {
                    f"Use {column.name}": {"formula": formula},
                    f"Fit {name}": {"start": [*settings.start, f"{name}=1"]},
                },
            )


def _is_misspelling(name: str, column_name: str) -> bool:
    """Return whether one edit or transposition turns `name` into `column_name`. A suffix digit is deliberate."""
    if len(name) < 3 or len(column_name) < 4 or name[0] != column_name[0] or name[-1].isdigit():
        return False
    index = next(
        (index for index, pair in enumerate(zip(name, column_name, strict=False)) if pair[0] != pair[1]), None
    )
    if index is None:
        return abs(len(name) - len(column_name)) == 1
    rest, column_rest = name[index:], column_name[index:]
    is_transposed = rest[1::-1] + rest[2:] == column_rest
    return is_transposed or column_rest[1:] in (rest, rest[1:]) or rest[1:] == column_rest


def _get_target_name(table: Table, setting_value: str, left_side: str) -> str:
    """Return the target's name, or "" for the default. "y =" is generic unless a column has that name."""
    is_generic = left_side.lower() == "y" and not table.find_column("y")
    name = setting_value or ("" if is_generic else left_side)
    column = _find_column(table, name)
    return column.name if column else name


def _bind_x_variable(
    table: Table, variable_names: list[str], named_columns: list[Column], target: Column
) -> dict[str, Column]:
    """For a formula that names no column, bind x to the only candidate column."""
    other_columns = [column for column in table.columns if column is not target]
    candidates = named_columns or [column for column in other_columns if column.is_numeric]
    x_names = [name for name in variable_names if name.lower() == "x"]
    if len(candidates) != 1 or not x_names:
        suggested_columns = candidates[:MAX_SUGGESTED_COLUMNS] if x_names else []
        raise InputError(
            "The formula uses none of the table's columns. Use one of these in it: "
            f"{format_list([column.name for column in other_columns], 'or')}.",
            {f"x is {column.name}": {"x": [column.name]} for column in suggested_columns},
        )
    return dict.fromkeys(x_names, candidates[0])


def _find_column(table: Table, name: str) -> Column | None:
    return table.find_column(name) or table.find_column(name.replace("_", " "))
