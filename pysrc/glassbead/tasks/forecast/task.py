"""Fits and backtests each series of a table, in this process or in workers."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.engines.forecasting.decomposition import find_outliers
from glassbead.engines.forecasting.fitting import Seasonality
from glassbead.engines.forecasting.methods import BASELINE_METHOD, Forecast, Forecaster
from glassbead.engines.forecasting.time_grid import DAY
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list
from glassbead.kernels.runtime import Float64Array
from glassbead.model_selection.backtest import BacktestScore, fit_and_backtest
from glassbead.models.forecast import MAX_HORIZON, ForecastModel, pack_forecasters, unpack_forecasters
from glassbead.serialization.checkpoint import verify_checkpoint
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.executor import WorkerPool
from glassbead.tasks.forecast.dataset import SeriesDataset, build_dataset
from glassbead.tasks.forecast.example import create_example_table
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.tables import load_table

if TYPE_CHECKING:
    from glassbead.serialization.archive import Archive

CHECKPOINT_KIND = "forecast-run"
MAX_FORECAST_ROWS = 2_000_000
SERIES_PER_BATCH = 16  # in one call to a worker
BATCHES_PER_WORKER = 4  # in one step


class SeriesResult(NamedTuple):
    forecaster: Forecaster
    score: BacktestScore
    forecast: Forecast
    outlier_indices: list[int]


@dataclass
class ForecastState:
    """`replay_step` is used by the page alone."""

    completed_count: int = 0
    replay_step: int = 0


def forecast_batch(
    seasonality: Seasonality, method: str, horizon: int, batch: list[Float64Array]
) -> list[SeriesResult]:
    results = []
    for values in batch:
        forecaster, score = fit_and_backtest(values, seasonality, method, horizon)
        period = max(seasonality.restrict_to_length(len(values)).periods, default=1)
        outliers = [] if forecaster.method == BASELINE_METHOD else find_outliers(values, period).tolist()
        results.append(SeriesResult(forecaster, score, forecaster.forecast(horizon), outliers))
    return results


def choose_horizon(dataset: SeriesDataset) -> int:
    """Return two days of intraday data, four weeks of daily data, or else about a season."""
    grid, period = dataset.grid, min(dataset.seasonality.periods, default=1)
    if grid.unit == "second" and grid.step <= DAY and period > 1:
        horizon = period * (2 if grid.has_time_of_day else 4)
    else:
        horizon = 13 if period == 52 else max(period, 6 if period == 1 else 4)
    return min(horizon, max(3, dataset.values.shape[1] // 2), MAX_HORIZON)


class ForecastTask(Task[ForecastSettings]):
    """Each step completes the next series, or one batch of them for each worker."""

    state: ForecastState

    def __init__(self, settings: ForecastSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        table = load_table(inputs, settings)
        self.is_example = table is None
        self.table = create_example_table(settings.seed) if table is None else table
        self.dataset = build_dataset(self.table, settings)
        self.series_count = len(self.dataset.series_names)
        self.horizon = settings.horizon or choose_horizon(self.dataset)
        if self.horizon * self.series_count > MAX_FORECAST_ROWS:
            raise InputError(
                f"{self.horizon:,} periods of {self.series_count:,} series exceed the limit of "
                f"{MAX_FORECAST_ROWS:,} forecast values.",
                {"Shorten the forecast": {"horizon": MAX_FORECAST_ROWS // self.series_count}},
            )
        self.state = ForecastState()
        # A result depends only on its series, so this cache need not be in `state`.
        self._results: dict[int, SeriesResult] = {}
        self._forecast_batch = partial(
            forecast_batch, self.dataset.seasonality, settings.method, self.horizon
        )
        self._workers = WorkerPool(settings, inputs.objects.get("executor"))

    @property
    def done(self) -> bool:
        return self.state.completed_count == self.series_count

    def step(self) -> None:
        start, workers = self.state.completed_count, self._workers
        if not workers.is_parallel:
            self.get_series_result(start)
            self.state.completed_count += 1
            return
        indices = range(start, self.series_count)[
            : workers.parallelism * BATCHES_PER_WORKER * SERIES_PER_BATCH
        ]
        size = min(SERIES_PER_BATCH, -(-len(indices) // workers.parallelism))
        batches = [
            list(map(self.dataset.get_series, indices[offset : offset + size]))
            for offset in range(0, len(indices), size)
        ]
        for results in workers.map(self._forecast_batch, batches):
            self._results.update(enumerate(results, self.state.completed_count))
            self.state.completed_count += len(results)

    def stop(self) -> None:
        if not self.state.completed_count:
            self.get_series_result(0)
            self.state.completed_count = 1

    def close(self) -> None:
        self._workers.close()

    def get_series_result(self, series_index: int) -> SeriesResult:
        """Return the result of a series, which is computed if no step has reached it."""
        if series_index not in self._results:
            self._results[series_index] = self._forecast_batch([self.dataset.get_series(series_index)])[0]
        return self._results[series_index]

    def get_completed_results(self) -> dict[str, SeriesResult]:
        names = self.dataset.series_names[: self.state.completed_count]
        return {name: self._results[index] for index, name in enumerate(names)}

    def get_progress(self) -> float:
        return self.state.completed_count / self.series_count

    def get_status(self) -> str:
        return f"{self.state.completed_count:,} of {self.series_count:,} series"

    def get_backtest(self) -> BacktestScore:
        """Return the mean of the scores of the series that are long enough to test."""
        scores = [
            result.score for result in self.get_completed_results().values() if result.score.origin_count
        ]
        if not scores:
            return BacktestScore()
        error, baseline, coverage = np.array(scores)[:, :3].mean(axis=0).tolist()
        return BacktestScore(
            error,
            baseline,
            coverage,
            max(score.origin_count for score in scores),
            max(score.horizon for score in scores),
        )

    def get_method(self) -> str:
        """Return the method that most series got."""
        methods = Counter(result.forecaster.method for result in self.get_completed_results().values())
        return methods.most_common(1)[0][0] if methods else self.settings.method

    def get_notes(self) -> list[str]:
        """Return what was done to the table and its series."""
        dataset, results = self.dataset, self.get_completed_results()
        notes = list(dataset.notes)
        if outlier_count := sum(len(result.outlier_indices) for result in results.values()):
            where = f"in {format_list([name for name, result in results.items() if result.outlier_indices])}"
            if self.series_count == 1:
                start = dataset.next_index - len(dataset.get_series(0))
                times = [
                    str(dataset.grid.format_times(start + index, 1)[0])
                    for index in self._results[0].outlier_indices[:5]
                ]
                where = f"at {format_list(times, total_count=outlier_count)}"
            notes.append(f"Ignored {format_count(outlier_count, 'outlier')} when fitting, {where}.")
        short_names = [
            name for name, result in results.items() if result.forecaster.method != self.settings.method
        ]
        if short_names:
            subject = (
                f": {len(short_names):,} series ({format_list(short_names)})" if self.settings.by else ""
            )
            notes.append(
                f"Too short for more than the simplest method{subject}. "
                "It repeats the last season, or else the last value."
            )
        period_count = dataset.values.shape[1]
        unused = [period for period in dataset.seasonality.periods if 1 < period > period_count / 2]
        if unused and len(short_names) < len(results):
            notes.append(
                f"A season of {unused[0]:,} periods needs {2 * unused[0]:,} to be learnt, and there are {period_count:,}."
            )
        return notes

    def get_result(self) -> dict[str, Any]:
        table, backtest = self.get_data_table(), self.get_backtest()
        seasonality = self.dataset.seasonality.restrict_to_length(self.dataset.values.shape[1])
        result = {
            "forecast": [dict(zip(table.header, row, strict=True)) for row in table.iterate_rows()],
            "backtest": _summarise_score(backtest),
            "method": self.get_method(),
            "target": self.dataset.target_name,
            "frequency": self.dataset.grid.get_name(),
            "periods": [*seasonality.periods, *filter(None, [seasonality.year_length])],
            "notes": self.get_notes(),
        }
        if self.settings.by:
            result["series"] = {
                name: {"method": item.forecaster.method, "backtest": _summarise_score(item.score)}
                for name, item in self.get_completed_results().items()
            }
        return result

    def get_data_table(self) -> DataTable:
        results = self.get_completed_results()
        times = self.dataset.grid.format_times(self.dataset.next_index, self.horizon) * len(results)
        numbers = np.concatenate(
            [np.empty((3, 0)), *(result.forecast for result in results.values())], axis=1
        )
        header, columns = ["time", "value", "low", "high"], [times, *numbers]
        if self.settings.by:
            return DataTable(
                ["series", *header], [[name for name in results for _ in range(self.horizon)], *columns]
            )
        return DataTable(header, columns)

    def has_model(self) -> bool:
        return self.state.completed_count > 0

    def get_model(self) -> ForecastModel | None:
        dataset = self.dataset
        forecasters = {name: result.forecaster for name, result in self.get_completed_results().items()}
        return (
            ForecastModel(dataset.target_name, dataset.grid, dataset.next_index, self.horizon, forecasters)
            if forecasters
            else None
        )

    def create_checkpoint(self) -> Archive | None:
        results = self.get_completed_results().values()
        header = {
            "identity": self._get_identity(),
            "outliers": [result.outlier_indices for result in results],
            "replay_step": self.state.replay_step,
        }
        checkpoint = pack_forecasters(CHECKPOINT_KIND, header, [result.forecaster for result in results])
        checkpoint.arrays["scores"] = np.array([result.score for result in results], float)
        checkpoint.arrays["forecasts"] = np.array([result.forecast for result in results], float)
        return checkpoint

    def load_checkpoint(self, checkpoint: Archive) -> None:
        verify_checkpoint(
            checkpoint, CHECKPOINT_KIND, "identity", self._get_identity(), ("method", "horizon", "period")
        )
        forecasts = checkpoint.arrays["forecasts"].reshape(-1, 3, self.horizon)
        rows = zip(
            unpack_forecasters(checkpoint),
            checkpoint.arrays["scores"].tolist(),
            forecasts,
            checkpoint.header["outliers"],
            strict=True,
        )
        if len(forecasts) > self.series_count:
            raise ValueError(f"it has {len(forecasts)} series; expected at most {self.series_count}")
        for index, (
            forecaster,
            (error, baseline, coverage, origin_count, horizon),
            forecast,
            outliers,
        ) in enumerate(rows):
            score = BacktestScore(error, baseline, coverage, int(origin_count), int(horizon))
            self._results[index] = SeriesResult(
                forecaster, score, Forecast(*forecast), list(map(int, outliers))
            )
        self.state = ForecastState(len(forecasts), max(0, int(checkpoint.header["replay_step"])))

    def _get_identity(self) -> dict[str, Any]:
        checksum = zlib.crc32(np.nan_to_num(self.dataset.values, nan=np.pi).tobytes())
        return {
            "data_checksum": checksum,
            "frequency": self.dataset.grid.get_name(),
            "method": self.settings.method,
            "horizon": self.horizon,
            "period": self.settings.period,
        }


def _summarise_score(score: BacktestScore) -> dict[str, float]:
    return {
        "error": score.error,
        "baseline": score.baseline,
        "coverage": score.coverage,
        "origins": score.origin_count,
        "horizon": score.horizon,
    }
