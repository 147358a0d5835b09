"""Training and evaluation results as text and metrics."""

from typing import TYPE_CHECKING

from glassbead.engines.reinforcement.environment import Spaces
from glassbead.formatting import format_count, format_number
from glassbead.views import Metric, MetricRow, Paragraph, View

if TYPE_CHECKING:
    from glassbead.tasks.agent.evaluation import EvaluationTask
    from glassbead.tasks.agent.training import TrainingTask

STOP_REASON_LABELS = {
    "target": "it reached the target",
    "steps": "it reached the limit on steps",
    "no_improvement": "it no longer improved",
    "stopped": "you stopped it",
}


def describe_method(spaces: Spaces) -> tuple[str, str, str]:
    """Return the names of the model, the cost and the search."""
    inputs = format_count(spaces.observation_size, "number")
    if spaces.is_discrete:
        return (
            f"a network from {inputs} to the values of {spaces.action_count} actions",
            "how far its values miss the rewards that follow",
            "deep Q-learning, on replayed steps",
        )
    return (
        f"a network from {inputs} to {format_count(spaces.action_size, 'continuous action')}",
        "how little reward a second network expects from its actions",
        "soft actor-critic, on replayed steps",
    )


def format_score(score: float | None) -> str:
    return "…" if score is None else format_number(score, 3)


def build_training_summary(task: TrainingTask) -> list[View]:
    trainer = task.trainer
    score_note = "the best so far"
    if trainer.done:
        score_note = f"mean of {format_count(len(trainer.test_scores), 'fresh episode')}"
    metrics = [
        Metric("Score", format_score(task.score), score_note),
        Metric("Random play", format_score(trainer.baseline_score)),
        Metric("Steps", f"{trainer.step_count:,}", format_count(len(trainer.episode_scores), "episode")),
    ]
    return [MetricRow(metrics), *_interpret_training(task)]


def build_evaluation_summary(task: EvaluationTask) -> list[View]:
    result, scores = task.get_result(), task.evaluation.scores
    metrics = [
        Metric(
            "Score", format_score(result["score"]), f"mean of {format_count(len(scores), 'fresh episode')}"
        ),
        Metric("Random play", format_score(result["baseline"])),
        Metric("Lowest", format_score(min(scores, default=None))),
        Metric("Highest", format_score(max(scores, default=None))),
    ]
    return [
        MetricRow(metrics),
        *_describe_truncation(max(task.evaluation.lengths, default=0), task.max_episode_steps),
    ]


def _interpret_training(task: TrainingTask) -> list[View]:
    trainer = task.trainer
    if not task.has_model():
        return [Paragraph("It has not trained yet, so it plays at random.", "quiet")]
    if not trainer.done:
        return [Paragraph("Training has not finished. The best policy so far is kept.", "quiet")]
    comparison = (
        f"it scores {format_score(trainer.score)}, and random play {format_score(trainer.baseline_score)}"
    )
    if not (causes := task.explain_failure()):
        reason = STOP_REASON_LABELS[trainer.stop_reason or "stopped"]
        verdict = Paragraph(f"It learnt to play: {comparison}. Training ended because {reason}.", "good")
        return [
            verdict,
            *_describe_truncation(task.environment.longest_episode_steps, trainer.max_episode_steps),
        ]
    if trainer.get_diagnostics().is_better_than_random:
        verdict_text = f"It learnt, but missed the target of {format_score(trainer.target_score)}"
    else:
        verdict_text = "It did not learn to beat random play"
    return [Paragraph(f"{verdict_text}: {comparison}.", "warn"), *map(Paragraph, causes)]


def _describe_truncation(longest_episode_steps: int, max_episode_steps: int) -> list[View]:
    if longest_episode_steps < max_episode_steps:
        return []
    return [
        Paragraph(
            f"An episode that lasts {max_episode_steps:,} steps is cut off, and scored as it stands.", "quiet"
        )
    ]
