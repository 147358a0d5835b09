"""The tasks that sample from a distribution or a Markov chain, in batches."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.probability.distribution import Distribution
from glassbead.formatting import truncate_text
from glassbead.models.chance import ChanceModel
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.chance.examples import FAIR_DIE_WEIGHTS
from glassbead.tasks.chance.settings import ChanceSettings
from glassbead.tasks.chance.sources import load_outcome_data

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT_SAMPLE_COUNT = 10
MAX_FIRST_SAMPLES = 10
MAX_RECENT_SAMPLES = 30
MAX_TRACKED_OUTCOMES = 6
SINGLE_SAMPLE_STEPS = 25
MIN_FORECAST_HORIZON = 10


@dataclass(frozen=True)
class SamplingOptions:
    """How a task samples. For the same number of samples, the counts do not depend on these options.

    Attributes:
        use_large_sample: Whether an unset `draws` means the task's `large_sample_count`.
        ramp_up_batch_size: Whether to take SINGLE_SAMPLE_STEPS single samples, and then growing batches.
        store_samples: Whether the result lists every sample.
    """

    use_large_sample: bool = False
    ramp_up_batch_size: bool = False
    store_samples: bool = True


DEFAULT_OPTIONS = SamplingOptions()


@dataclass
class SampleCounts:
    """The samples from one distribution. `frequency_history` has the tracked outcomes' frequencies by step."""

    counts: NDArray[np.int64]
    first_samples: list[int] = field(default_factory=list)
    recent_samples: list[int] = field(default_factory=list)
    recent_uniforms: list[float] = field(default_factory=list)
    frequency_history: list[list[float]] = field(default_factory=list)


@dataclass
class SamplingState:
    """`probe_uniform` is a number that the user selected. It is not counted, and a step clears it."""

    rng: np.random.Generator
    tallies: list[SampleCounts]
    sample_count: int = 0
    sample_count_history: list[int] = field(default_factory=list)
    probe_uniform: float | None = None


class SamplingTask(Task[ChanceSettings]):
    """Samples from `distributions`: the model's and, in the dice example, a fair die for comparison."""

    state: SamplingState
    large_sample_count = 1_000_000
    max_batch_size = 100_000

    def __init__(self, settings: ChanceSettings, inputs: TaskInputs, options: SamplingOptions) -> None:
        super().__init__(settings, inputs)
        self.options = options
        self.data = load_outcome_data(settings, inputs)
        self.model = self.data.create_markov_model() if settings.chain else self.data.create_model()
        self.distributions = [self.model.distribution]
        if self.data.example_name == "dice":
            self.distributions.append(Distribution(FAIR_DIE_WEIGHTS))
        self.tracked_outcomes = self.model.distribution.find_top_outcomes(MAX_TRACKED_OUTCOMES)
        if settings.draws is not None:
            self.target_count = settings.draws
        elif options.use_large_sample or self.has_fair_die:
            self.target_count = self.large_sample_count
        else:
            self.target_count = DEFAULT_SAMPLE_COUNT
        tallies = [SampleCounts(np.zeros(len(self.model.outcomes), np.int64)) for _ in self.distributions]
        self.state = SamplingState(np.random.default_rng(settings.seed), tallies)
        #: Every sample from the model, if `options.store_samples`. It is too large to copy with `state`.
        self.sample_batches: list[NDArray[np.intp]] = []

    @property
    def done(self) -> bool:
        return self.state.sample_count >= self.target_count

    @property
    def has_fair_die(self) -> bool:
        return len(self.distributions) > 1

    def step(self) -> None:
        state = self.state
        batch_size = min(self._choose_batch_size(), self.target_count - state.sample_count)
        uniform_matrix = state.rng.random((batch_size, len(self.distributions)))
        state.sample_count += batch_size
        state.sample_count_history.append(state.sample_count)
        state.probe_uniform = None
        for distribution, tally, uniforms in zip(
            self.distributions, state.tallies, uniform_matrix.T, strict=True
        ):
            samples = self._sample_outcomes(distribution, uniforms)
            tally.counts += distribution.count_outcomes(samples)
            tally.first_samples += samples[: MAX_FIRST_SAMPLES - len(tally.first_samples)].tolist()
            _extend_recent(tally.recent_samples, samples)
            _extend_recent(tally.recent_uniforms, uniforms)
            tally.frequency_history.append(
                (tally.counts[self.tracked_outcomes] / state.sample_count).tolist()
            )
            if self.options.store_samples and distribution is self.model.distribution:
                self.sample_batches.append(samples)

    def get_progress(self) -> float | None:
        """Return the sampled fraction; None with growing batches, where it is not proportional to time."""
        if self.options.ramp_up_batch_size or not self.target_count:
            return None
        return self.state.sample_count / self.target_count

    def get_result(self) -> dict[str, Any]:
        model, tallies = self.model, self.state.tallies
        samples = []
        if self.sample_batches:
            samples = np.array(model.labels, object)[np.concatenate(self.sample_batches)].tolist()
        result = {
            "probabilities": model.label_values(model.distribution.probabilities),
            "cumulative": model.label_values(model.distribution.cdf),
            "draws": samples,
            "weights": model.label_values(model.distribution.weights),
            "tally": model.label_values(tallies[0].counts),
            "notes": self.get_all_notes(),
        }
        if self.has_fair_die:
            result["fair_tally"] = model.label_values(tallies[1].counts)
        return result

    def get_model_notes(self) -> list[str]:
        """Return the notes on how the model was derived from the data."""
        return list(self.data.notes)

    def get_all_notes(self) -> list[str]:
        """Return the table reader's notes, and then the model's."""
        return [*(self.data.table.notes if self.data.table else ()), *self.get_model_notes()]

    def has_model(self) -> bool:
        return True

    def get_model(self) -> ChanceModel:
        return self.model

    def get_data_table(self) -> DataTable:
        distribution, counts = self.model.distribution, self.state.tallies[0].counts.copy()
        return DataTable(
            ["outcome", "weight", "probability", "cumulative", "drawn"],
            [self.model.outcomes, distribution.weights, distribution.probabilities, distribution.cdf, counts],
        )

    def format_outcomes(self, indices: Iterable[int]) -> str:
        return ", ".join(self.model.outcomes[index] for index in indices)

    def _choose_batch_size(self) -> int:
        if not self.options.ramp_up_batch_size:
            return self.max_batch_size
        if self.state.sample_count < SINGLE_SAMPLE_STEPS:
            return 1
        return min(self.state.sample_count // 4, self.max_batch_size)

    def _sample_outcomes(self, distribution: Distribution, uniforms: NDArray[np.float64]) -> NDArray[np.intp]:
        return distribution.sample(uniforms)


class MarkovTask(SamplingTask):
    """Samples a random walk, and forecasts from its start state."""

    large_sample_count = 100_000
    max_batch_size = 20_000

    def __init__(self, settings: ChanceSettings, inputs: TaskInputs, options: SamplingOptions) -> None:
        super().__init__(settings, inputs, options)
        assert self.model.chain
        self.chain = self.model.chain
        self.model.start_state = self.model.find_state(settings.start)
        self.limiting_distribution = self.chain.compute_limiting_distributions()[self.model.start_state]
        self.update_forecasts()

    def update_forecasts(self) -> None:
        """Compute `forecast` for the current `ahead` setting, and `forecasts` for every step up to it."""
        horizon = max(self.settings.ahead, MIN_FORECAST_HORIZON)
        self.forecasts = self.chain.compute_forecasts(self.model.start_state, horizon)
        self.forecast = self.forecasts[self.settings.ahead]

    def get_recent_states(self) -> list[int]:
        """Return the start state and then the walk's recent states. The last is the current state."""
        return [self.model.start_state, *self.state.tallies[0].recent_samples]

    def get_result(self) -> dict[str, Any]:
        model = self.model
        transitions = map(model.label_values, self.chain.transition_matrix)
        return super().get_result() | {
            "transitions": dict(zip(model.outcomes, transitions, strict=True)),
            "start": model.labels[model.start_state],
            "forecast": model.label_values(self.forecast),
            "long_run": model.label_values(self.limiting_distribution),
        }

    def get_model_notes(self) -> list[str]:
        notes = super().get_model_notes()
        if terminal_states := np.flatnonzero(~self.chain.counts.any(axis=1)).tolist():
            state_list = truncate_text(self.format_outcomes(terminal_states), 200)
            notes.append(f"Nothing was seen to follow {state_list}, so the overall shares are used there.")
        return notes

    def get_data_table(self) -> DataTable:
        outcomes = self.model.outcomes
        return DataTable(
            ["state", *(f"next {outcome}" for outcome in outcomes), "forecast", "long run"],
            [outcomes, *self.chain.transition_matrix.T, self.forecast.copy(), self.limiting_distribution],
        )

    def _sample_outcomes(self, distribution: Distribution, uniforms: NDArray[np.float64]) -> NDArray[np.intp]:
        return np.array(self.chain.sample_path(self.get_recent_states()[-1], uniforms.tolist()), np.intp)


def _extend_recent(recent_values: list[Any], new_values: NDArray[Any]) -> None:
    """Append `new_values` in place, and keep only the last MAX_RECENT_SAMPLES."""
    recent_values += new_values[-MAX_RECENT_SAMPLES:].tolist()
    del recent_values[:-MAX_RECENT_SAMPLES]
