"""Evaluate a trained policy over consecutive seeds."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from glassbead.engines.lander import IDLE, Lander
from glassbead.engines.reinforcement.policy_evaluation import run_episode
from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.models.base import load_model
from glassbead.models.lander import LanderModel, load_pretrained
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.lander.settings import LanderSettings


class EpisodeResult(NamedTuple):
    seed: int
    ending: str
    score: float


@dataclass
class EvaluationState:
    seed: int  # of the current episode
    results: list[EpisodeResult] = field(default_factory=list)


class EvaluationTask(Task[LanderSettings]):
    """A step is one episode, with the next seed. The policy is `model`, or else the file's or the pretrained one."""

    state: EvaluationState

    def __init__(
        self, settings: LanderSettings, inputs: TaskInputs, model: LanderModel | None = None
    ) -> None:
        super().__init__(settings, inputs)
        self.model = model or load_pilot_model(inputs.get_file())
        self.state = EvaluationState(settings.seed)

    @property
    def done(self) -> bool:
        return len(self.state.results) >= self.settings.episodes

    def step(self) -> None:
        state, lander = self.state, Lander(self.settings.gravity, self.settings.wind)
        score = run_episode(self.model.network, lander, state.seed)
        state.results.append(EpisodeResult(state.seed, lander.ending, score))
        state.seed += 1

    def get_progress(self) -> float | None:
        return len(self.state.results) / self.settings.episodes

    def get_result(self) -> dict[str, Any]:
        scores = [result.score for result in self.state.results]
        return {
            "scores": scores,
            "mean": float(np.mean(scores)) if scores else None,
            "endings": [result.ending for result in self.state.results],
        }

    def has_model(self) -> bool:
        return True

    def get_model(self) -> LanderModel:
        return self.model

    def get_data_table(self) -> DataTable:
        return DataTable.from_rows(["seed", "ending", "score"], self.state.results)


@lru_cache(maxsize=1)
def load_pilot_model(file: File | None) -> LanderModel:
    """Return the model in `file`, or the pretrained model if `file` is None."""
    if file is None:
        return load_pretrained()
    model = load_model(file.data, file.name)
    if not isinstance(model, LanderModel):
        raise InputError(
            f"{file.name} has another lab's model, of kind {model.kind!r}; expected kind 'lander'. "
            "Open a model file saved by Lander's training."
        )
    return model


@lru_cache(maxsize=1)
def compute_idle_score(seed: int, gravity: float) -> float:
    """Return the baseline: the score of an episode with no engine and no wind."""
    lander, score = Lander(gravity), 0.0
    lander.reset(seed=seed)
    while not lander.ending:
        score += lander.step(IDLE)[1]
    return score
