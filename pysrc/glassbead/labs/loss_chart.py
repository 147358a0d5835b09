"""The learning curve that Fit and Classify share."""

import numpy as np

from glassbead.formatting import format_count
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.views import Axis, Chart
from glassbead.views.marks import Line, Mark, Points


def build_loss_chart(selection: ModelSelection, span: int = 12, aspect: float = 1.4) -> Chart:
    """Return training and validation loss by round, for the active candidate or else the best one."""
    candidate = selection.active_candidate
    if candidate is None or not candidate.validation_curve:
        candidate = selection.best_candidate
    spec, is_classification = LEARNER_SPECS[candidate.method], bool(selection.dataset.classes)
    rounds = np.arange(len(candidate.validation_curve))
    scale = 1 if is_classification else 2 * selection.folds[0].target_scale ** 2
    training_losses = scale * np.array(candidate.training_curve)
    validation_losses = scale * np.array(candidate.validation_curve)
    marks: list[Mark] = []
    if selection.record_history:  # The command and the Python calls do not compute the training loss.
        marks.append(Line(rounds, training_losses, colour="muted", dash=True, label="training rows"))
    marks.append(Line(rounds, validation_losses, colour="purple", label="held-out rows"))
    if candidate.best_snapshot:
        best_loss = scale * candidate.best_loss
        marks.append(Points([candidate.best_round], [best_loss], colour="purple", shape="bead", size=11))
    error_name = "mean squared error" + (" of the logarithm" if selection.dataset.is_log_target else "")
    return Chart(
        marks,
        x=Axis(f"{spec.round_noun}s", 0, max(10, candidate.round_index)),
        y=Axis("log loss" if is_classification else error_name, 0),
        aspect=aspect,
        title=f"{spec.title}: the cost as it learns",
        alt=f"The loss by round. Held-out loss is least after {format_count(candidate.best_round, spec.round_noun)}.",
        note="" if selection.hyperparameters.round_count else "The bead marks the round that is kept.",
        span=span,
    )
