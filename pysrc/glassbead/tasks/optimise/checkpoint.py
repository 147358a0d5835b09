"""The checkpoint of a search: every trial so far, and the identity of the problem.

No optimiser state is stored, so any later release can load the trials and continue.
"""

import json
import math
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.optimisers.history import PURPOSE_LABELS, SEARCH, TrialHistory
from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.inputs.objective_function import to_builtin
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import CheckpointMismatchError, verify_checkpoint_kind
from glassbead.tasks.optimise.snapshot import find_best_snapshot

if TYPE_CHECKING:
    from glassbead.tasks.optimise.search import SearchTask

CHECKPOINT_KIND = "optimise-run"
MAX_NOISE_MULTIPLE = 10  # A repeat that differs by more times the noise is from another function.


def create_search_checkpoint(task: SearchTask, source: str, limits: list[float | None]) -> Archive:
    """Store the trials of `task`. `source` is the function's code, and `limits` the settings that end a run."""
    run_headers = []
    arrays: dict[str, Any] = {}
    for run_index, run in enumerate(task.runs):
        history = run.history
        trial_count = len(history.purposes)  # appended last, so it omits a trial that Ctrl-C interrupted
        run_headers.append({"seconds": run.elapsed_seconds, "ending": run.stop_reason})
        arrays[f"points{run_index}"] = history.get_points(slice(trial_count))
        arrays[f"costs{run_index}"] = np.array(history.costs[:trial_count])
        arrays[f"purposes{run_index}"] = np.array(history.purposes, dtype=np.uint8)
    header = {
        "of": _build_identity(task, source),
        "limits": limits,
        "studies": run_headers,
        "reason": task.first_error_message,
    }
    return Archive(CHECKPOINT_KIND, header, arrays)


def load_search_checkpoint(
    task: SearchTask, checkpoint: Archive, source: str, limits: list[float | None]
) -> None:
    """Load the trials into the empty runs of `task`. A finished run continues if `limits` has changed."""
    verify_checkpoint_kind(checkpoint, CHECKPOINT_KIND)
    header = checkpoint.header
    _verify_identity(header["of"], _build_identity(task, source))
    for run_index, (run, run_header) in enumerate(zip(task.runs, header["studies"], strict=True)):
        _load_trials(run.history, checkpoint, run_index)
        run.elapsed_seconds = float(run_header["seconds"])
        run.stop_reason = str(run_header["ending"]) if header["limits"] == limits else ""
        task.state[run_index] = len(run.history)
    task.first_error_message = str(header["reason"])


def verify_stored_cost(task: SearchTask) -> None:
    """Raise InputError if the function contradicts the loaded trials at their best point.

    A callable has no source to compare. This takes one call, or four if the function may be noisy.
    They are not trials, so a resumed search continues exactly as an uninterrupted one.
    """
    snapshot = find_best_snapshot(task.get_snapshots())
    if (best_trial := snapshot.best_trial) is None:
        return

    def evaluate_best(count: int) -> list[float]:
        results = task.evaluate_batch(iter([snapshot.best_parameters] * count), 0)
        return [value for value, _ in results if math.isfinite(value)]

    stored_value = snapshot.best_value
    values = evaluate_best(1)
    if values and math.isclose(values[0], stored_value, rel_tol=1e-9):
        return
    if not (values and best_trial.is_deterministic):
        values += evaluate_best(3)
    if values:
        noise = max(max(values) - min(values), snapshot.history.estimate_noise(snapshot.trial_count))
        tolerance = MAX_NOISE_MULTIPLE * noise + 1e-9 * abs(stored_value)
        if min(abs(value - stored_value) for value in values) <= tolerance:
            return
    outcome = f"returns {values[0]:.7g}" if values else "fails"
    raise InputError(
        f"The checkpoint is of another function: its best cost is {stored_value:.7g}, but this function "
        f"{outcome} at that point. Use another checkpoint file, or delete this one."
    )


def _verify_identity(stored_identity: dict[str, Any], identity: dict[str, Any]) -> None:
    """The error names the keys that differ. Their values are encoded, so it omits them."""
    if keys := [key for key, value in stored_identity.items() if identity.get(key) != value]:
        raise CheckpointMismatchError(
            f"The checkpoint was made with a different {format_list(keys)}. "
            "Undo that change, or use another checkpoint file."
        )


def _load_trials(history: TrialHistory, checkpoint: Archive, run_index: int) -> None:
    points = checkpoint.arrays[f"points{run_index}"].astype(float)
    costs = checkpoint.arrays[f"costs{run_index}"].astype(float)
    purposes = checkpoint.arrays[f"purposes{run_index}"].tolist()
    expected_shape = (len(costs), history.dimension_count)
    if points.shape != expected_shape:
        raise ValueError(f"points{run_index} must have shape {expected_shape}; got {points.shape}")
    if not ((points >= 0) & (points <= 1)).all():
        raise ValueError(f"points{run_index} must be in [0, 1]; got {points.min()} to {points.max()}")
    if not (costs > -np.inf).all():
        raise ValueError(f"costs{run_index} must be finite or inf; got {costs.min()}")
    if unknown_purposes := set(purposes) - set(range(len(PURPOSE_LABELS))):
        raise ValueError(
            f"purposes{run_index} must be in 0 to {len(PURPOSE_LABELS) - 1}; got {unknown_purposes}"
        )
    for point, cost, purpose in zip(points, costs.tolist(), purposes, strict=True):
        history.add_trial(point.tobytes(), cost, int(purpose))
    if history.improvement_indices and (purpose := purposes[history.improvement_indices[0]]) != SEARCH:
        raise ValueError(f"the first successful trial must have purpose={SEARCH} (search); got {purpose}")


def _build_identity(task: SearchTask, source: str) -> dict[str, Any]:
    """Return the values that stored trials depend on. A callable has source="", so it is not compared."""
    ranges = [
        [
            parameter.name,
            parameter.low,
            parameter.high,
            to_builtin(parameter.values) if parameter.is_categorical else str(parameter.values),
            *([parameter.is_log, parameter.step] if parameter.is_log or parameter.step else []),
        ]
        for parameter in task.space.parameters
    ]
    normalised_source = "\n".join(line.rstrip() for line in source.splitlines() if line.strip())
    return {
        "function": zlib.crc32(normalised_source.encode(errors="replace")),
        "set of ranges": json.dumps(ranges),
        "aim (minimise or maximise)": task.sign,
        "method": task.methods,
    }
