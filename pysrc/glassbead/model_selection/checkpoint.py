"""The checkpoint of a model selection: each finished candidate, and each finished refit.

An unfinished one restarts from its seed, so a resumed run has the same result as an uninterrupted one.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.snapshot import Snapshot
from glassbead.models.learner import LearnerModel
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import verify_checkpoint, verify_checkpoint_kind

CHECKPOINT_KIND = "learning"


def create_selection_checkpoint(selection: ModelSelection, **extra_header: Any) -> Archive | None:
    """Return the checkpoint of `selection`, or None if no candidate has finished."""
    finished = [candidate for candidate in selection.candidates if candidate.done]
    if not finished:
        return None
    snapshots = {candidate.method: candidate.best_snapshot for candidate in finished}
    snapshots |= {"retested": selection.test_refit, "delivered": selection.final_refit}
    model_headers: dict[str, Any] = {}
    arrays: dict[str, Array] = {}
    for name, snapshot in snapshots.items():
        if snapshot:
            archive = snapshot.raw_model.to_archive()
            model_headers[name] = archive.header
            arrays |= {f"{name}/{key}": array for key, array in archive.arrays.items()}
            arrays[f"{name}/test_scores"] = snapshot.test_scores
            arrays[f"{name}/shift"] = np.asarray(snapshot.score_offset)
    entries = {
        candidate.method: {
            "training_curve": candidate.training_curve,
            "check_curve": candidate.validation_curve,
            "best_round": candidate.best_round,
            "loss": candidate.best_loss,
            "accuracy": candidate.accuracy,
        }
        for candidate in finished
    }
    arrays |= {f"validation/{candidate.method}": candidate.validation_predictions for candidate in finished}
    if selection.is_cross_validated:
        arrays["scoring_predictions"] = selection.scoring_predictions
    header = {"task": _build_identity(selection), "trials": entries, "models": model_headers, **extra_header}
    return Archive(CHECKPOINT_KIND, header | {"split": selection.dataset.split_plan.kind}, arrays)


def load_selection_checkpoint(selection: ModelSelection, checkpoint: Archive) -> None:
    """Restore the progress in `checkpoint` to a `selection` that has not been stepped to completion."""
    verify_checkpoint_kind(checkpoint, CHECKPOINT_KIND)
    if "split" not in checkpoint.header and selection.dataset.split_plan.kind != "random":
        return  # Release 0.1.0 always split at random, so its progress is of no use: start again.
    verify_checkpoint(checkpoint, CHECKPOINT_KIND, "task", _build_identity(selection))
    features = [entry for header in checkpoint.header["models"].values() for entry in header["features"]]
    if any("encoder" in entry for entry in features) and not selection.dataset.embedded_columns:
        return  # The encoder is missing or turned off: start again, on words alone.
    snapshots = {name: _load_snapshot(checkpoint, name) for name in checkpoint.header["models"]}
    for name, snapshot in snapshots.items():  # a checkpoint from release 0.1.0 has no schema
        snapshots[name] = replace(
            snapshot, raw_model=replace(snapshot.raw_model, schema=selection.dataset.schema)
        )
    for candidate in selection.candidates:
        if entry := checkpoint.header["trials"].get(candidate.method):
            candidate.training_curve = list(entry["training_curve"])
            candidate.validation_curve = list(entry["check_curve"])
            candidate.best_round = int(entry["best_round"])
            candidate.best_loss, candidate.accuracy = float(entry["loss"]), float(entry["accuracy"])
            candidate.best_snapshot = candidate.latest_snapshot = snapshots.get(candidate.method)
            candidate.validation_predictions = checkpoint.arrays.get(
                f"validation/{candidate.method}", np.zeros(0)
            )
            candidate.mark_done()
    selection.test_refit, selection.final_refit = snapshots.get("retested"), snapshots.get("delivered")
    is_complete = {
        "test": bool(selection.test_refit),
        "final": bool(selection.final_refit),
        "scoring": "scoring_predictions" in checkpoint.arrays,
    }
    if is_complete["scoring"]:
        selection.scoring_predictions[:] = checkpoint.arrays["scoring_predictions"]
    selection.pending_refits = [refit for refit in selection.pending_refits if not is_complete[refit.purpose]]


def _build_identity(selection: ModelSelection) -> dict[str, Any]:
    hyperparameters = selection.hyperparameters
    return {
        "rows": selection.dataset.checksum,
        "methods": [candidate.method for candidate in selection.candidates],
        "recipe": {
            "rounds": hyperparameters.round_count,
            "depth": hyperparameters.max_depth,
            "rate": hyperparameters.learning_rate,
            "hidden": list(hyperparameters.hidden_layer_sizes),
            "activation": hyperparameters.activation,
            "penalty": hyperparameters.l2_penalty,
            "balance": hyperparameters.balance_classes,
        },
    }


def _load_snapshot(checkpoint: Archive, name: str) -> Snapshot:
    prefix = f"{name}/"
    arrays = {
        key.removeprefix(prefix): array for key, array in checkpoint.arrays.items() if key.startswith(prefix)
    }
    model = LearnerModel.from_archive(Archive(LearnerModel.kind, checkpoint.header["models"][name], arrays))
    return Snapshot(model, arrays["test_scores"], arrays["shift"])
