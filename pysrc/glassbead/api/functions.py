"""The Python calls that are not generated from a lab's settings."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from glassbead.api.files import Source, is_file_source, read_file
from glassbead.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from glassbead.api.result import Result
    from glassbead.inputs.table import Table


def read_table(source: Any, **options: Any) -> Table:
    """Read a table from a path, bytes, records, a mapping of columns or a data frame.

    Args:
        source: The table.
        options: Overrides for the reader, named as the flags of `glassbead table` are.
    """
    from glassbead.tasks.base import TaskInputs
    from glassbead.tasks.tables import TableSettings, load_table

    if is_file_source(source):
        inputs = TaskInputs(files={"file": [read_file(source)]})
    else:
        inputs = TaskInputs(objects={"file": source})
    table = load_table(inputs, TableSettings().with_changes(options))
    if table is None:
        raise InputError("source is None. Pass a path, bytes, records or a data frame.")
    return table


def load(source: Source) -> Any:
    """Return the model in a model file, or the pretrained model for "lander" or "tetris".

    Every model has `save` and `export`. Its other methods depend on the lab that made it.
    """
    from glassbead.models.base import load_model, load_pretrained
    from glassbead.serialization.registry import PRETRAINED_LOADERS

    if isinstance(source, str) and source in PRETRAINED_LOADERS and not os.path.isfile(source):
        return load_pretrained(source)
    file = read_file(source)
    return load_model(file.data, file.name)


def minimise(
    cost: Callable[..., float],
    space: Mapping[str, Any] | None = None,
    *,
    method: str = "auto",
    budget: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **settings: Any,
) -> Result:
    """Find the arguments at which `cost` is lowest. The result has `best`, `cost` and `evaluations`.

    Args:
        cost: The function, which is called with keyword arguments.
        space: The range of each argument: a pair for a real number, (low, high, "log") for one on a
            log scale, a range for an integer, a list for a choice.
            By default, the ranges are the defaults of `cost`.
        method: The optimiser.
        budget: The maximum number of calls. The default is 1,000, unless `seconds` is passed.
        seed: The same seed gives the same result.
        executor: Evaluates each batch of calls in parallel.
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        settings: The other settings of `glassbead.optimise`.
    """
    from glassbead import labs
    from glassbead.api.runner import run_lab

    objects = {"file": cost, "space": space, "executor": executor}
    changes = {"method": method, "budget": budget, "seed": seed, **settings}
    return run_lab(labs.load_lab("optimise"), {}, changes, objects, progress, checkpoint, force)
