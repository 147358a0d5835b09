"""Evaluation and training results as text and metrics."""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.lander import SOLVED_SCORE
from glassbead.engines.reinforcement.policy_evaluation import SCORE_WINDOW
from glassbead.formatting import format_count, format_percent
from glassbead.tasks.lander.evaluation import EvaluationTask, compute_idle_score
from glassbead.views import Metric, MetricRow, Paragraph, TableView, View

if TYPE_CHECKING:
    from glassbead.engines.lander_dqn import LanderTrainer

#: The model, cost and search.
METHOD_SUMMARY = (
    "a network, 8-64-64-4",
    "how far its values miss their targets",
    "Adam, on replayed flights",
)
MAX_TABLE_ROWS = 20


def build_episode_table(task: EvaluationTask) -> list[View]:
    """Return a table of the episodes, or nothing if there are none or more than MAX_TABLE_ROWS."""
    if not 0 < len(task.state.results) <= MAX_TABLE_ROWS:
        return []
    rows = [(str(seed), ending, round(score)) for seed, ending, score in task.state.results]
    return [TableView(["Seed", "Ending", "Score"], rows)]


def build_evaluation_summary(task: EvaluationTask, uses_trained_model: bool = False) -> list[View]:
    """Return the metrics and the model's provenance. `uses_trained_model` means the Train tab's model."""
    results = task.state.results
    landing_count = sum(result.ending == "landed" for result in results)
    mean_text = f"{np.mean([result.score for result in results]):z.0f}" if results else "…"
    idle_score = compute_idle_score(task.settings.seed, task.settings.gravity)
    metrics = [
        Metric("Average score", mean_text, f"{SOLVED_SCORE:.0f} counts as solved"),
        Metric("Landed", f"{landing_count:,} of {len(results):,}" if results else "…"),
        Metric("With engines off", f"{idle_score:z.0f}", "on the first hills"),
    ]
    if uses_trained_model:
        model_name = "Your pilot"
    elif file := task.inputs.get_file():
        model_name = f"The pilot in {file.name}"
    else:
        model_name = "The shipped pilot"
    metadata = task.model.metadata
    provenance = (
        f"{model_name} learnt from reward alone, in {format_count(len(task.model.scores), 'flight')}, "
        f"by the {metadata['recipe']} recipe with seed {metadata['seed']}."
    )
    return [MetricRow(metrics), Paragraph(provenance, "quiet")]


def build_training_summary(trainer: LanderTrainer) -> list[View]:
    scores = trainer.scores
    first_scores, recent_scores = scores[:10], scores[-SCORE_WINDOW:]
    metrics = [
        Metric("Episodes", f"{len(scores):,}", format_count(trainer.step_count, "step")),
        Metric(
            f"Average of the last {len(recent_scores) or SCORE_WINDOW}",
            f"{np.mean(recent_scores):z.0f}" if scores else "…",
            f"the first {len(first_scores)} averaged {np.mean(first_scores):z.0f}" if scores else "",
        ),
        Metric("Exploration", format_percent(trainer.epsilon), "of actions are random"),
    ]
    return [MetricRow(metrics), _interpret_training(trainer)]


def _interpret_training(trainer: LanderTrainer) -> Paragraph:
    criterion = f"an average of {SOLVED_SCORE:.0f} over {SCORE_WINDOW} episodes in a row"
    if trainer.solved_episode is not None:
        return Paragraph(
            f"Solved after {format_count(trainer.solved_episode, 'episode')}: {criterion}.", "good"
        )
    if not trainer.is_learning_done:
        return Paragraph(f"Not solved yet. That takes {criterion}.")
    if np.mean(trainer.scores[-10:]) > SOLVED_SCORE:
        diagnosis = "It lands well, but"
    else:
        diagnosis = "It still crashes, hovers or wastes fuel, and"
    return Paragraph(
        f"Not solved. {diagnosis} it has run out of episodes or steps before reaching {criterion}.", "warn"
    )
