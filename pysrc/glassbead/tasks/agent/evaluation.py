"""Scores a trained model on a game, beside random play on the same seeds."""

from statistics import fmean
from typing import Any

from glassbead.engines.reinforcement.evaluation import Evaluation
from glassbead.errors import InputError
from glassbead.tasks.agent.base import GameTask, load_agent_model
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import DataTable, TaskInputs


class EvaluationTask(GameTask):
    def __init__(self, settings: AgentSettings, inputs: TaskInputs) -> None:
        model = load_agent_model(inputs)
        if model is None:
            raise InputError(
                "There is no model to play with. Give the model file that training saved, then the game."
            )
        super().__init__(settings, inputs)
        self.model = model
        self.max_episode_steps = settings.episode_steps or model.record.max_episode_steps
        self.seeds = [self.get_episode_seed(index) for index in range(settings.episodes)]
        with self.close_on_error():
            model.verify_game(self.environment.interface)
        self.evaluation, self.baseline = (
            Evaluation(policy, self.environment, self.seeds, self.max_episode_steps)
            for policy in (model.policy, None)
        )

    @property
    def done(self) -> bool:
        return self.baseline.done

    def step(self) -> None:
        (self.baseline if self.evaluation.done else self.evaluation).step()

    def get_progress(self) -> float:
        return (len(self.evaluation.scores) + len(self.baseline.scores)) / (2 * len(self.seeds))

    def get_result(self) -> dict[str, Any]:
        scores, baseline_scores = self.evaluation.scores, self.baseline.scores
        return {
            "score": fmean(scores) if scores else None,
            "baseline": fmean(baseline_scores) if baseline_scores else None,
            "steps": sum(self.evaluation.lengths),
            "episodes": len(scores),
            "episode_steps": self.max_episode_steps,
        }

    def has_model(self) -> bool:
        return True

    def get_model(self) -> Any:
        return self.model

    def get_data_table(self) -> DataTable:
        scores = self.evaluation.scores
        return DataTable(
            ["seed", "score", "steps"], [self.seeds[: len(scores)], scores, self.evaluation.lengths]
        )
