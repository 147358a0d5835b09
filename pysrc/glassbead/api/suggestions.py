"""The Python call `suggest`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from glassbead.api.files import is_file_source
from glassbead.api.runner import run_lab
from glassbead.inputs.objective_function import build_search_space
from glassbead.labs.optimise.experiment_report import SUGGEST_LAB
from glassbead.tasks.optimise.experiment_log import format_range_spec

if TYPE_CHECKING:
    from glassbead.api.result import Result


def suggest(
    data: Any = None,
    *,
    y: str = "",
    space: Mapping[str, Any] | Sequence[str] = (),
    maximise: bool = False,
    count: int = 1,
    seed: int = 0,
    **settings: Any,
) -> Result:
    """Suggest the next experiments. The result has `suggestions` and `best`.

    Args:
        data: The past experiments: a path, bytes, records or a data frame.
        y: The column of results. By default, one named like a result, or else the last that holds numbers.
        space: Ranges as for `minimise`, or texts such as "sugar=50..200". By default,
            each range is the one that has been tried.
        maximise: Look for the highest result, not the lowest.
        count: How many experiments to suggest.
        seed: The same seed gives the same result.
        settings: The other flags of `glassbead suggest`.
    """
    if isinstance(space, Mapping):
        space = [
            f"{name}={domain}" if isinstance(domain, str) else format_range_spec(parameter)
            for (name, domain), parameter in zip(
                space.items(), build_search_space(space).parameters, strict=True
            )
        ]
    changes = {"y": y, "space": space, "maximise": maximise, "count": count, "seed": seed, **settings}
    if is_file_source(data):
        return run_lab(SUGGEST_LAB, {"file": [data]}, changes, {})
    return run_lab(SUGGEST_LAB, {}, changes, {"file": data})
