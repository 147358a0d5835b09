"""The sentence about its score that a model carries into its file and the header of its exports."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from glassbead.formatting import format_count, format_number, format_percent

if TYPE_CHECKING:
    from glassbead.models.base import Model
    from glassbead.tasks.base import Task

type ResultFields = Mapping[str, Any]


def get_scored_model(task: Task[Any], result: ResultFields | None = None) -> Model | None:
    """Return the task's model with its `score_summary`. `result` is that of `task.get_result()`, if known."""
    model = task.get_model()
    if model is None or model.kind not in SCORE_FORMATTERS:
        return model
    summary = SCORE_FORMATTERS[model.kind](result or task.get_result())
    return model.with_score_summary(summary) if summary else model


def _format_accuracy(result: ResultFields, test_set: str) -> str:
    if result.get("accuracy") is None:
        return ""
    accuracy, baseline = (format_percent(result[key], 1) for key in ("accuracy", "baseline"))
    return f"{accuracy} accuracy on {test_set}; always giving the commonest class scores {baseline}."


def _format_table_score(result: ResultFields) -> str:
    if "accuracy" in result:
        summary = _format_accuracy(result, format_count(result["test_rows"], "held-out row"))
    elif held_out := result.get("held_out"):
        error, baseline = (format_number(held_out[key] ** 0.5) for key in ("loss", "baseline"))
        test_set = format_count(held_out["rows"], "held-out row")
        summary = f"RMS error {error} on {test_set}; always giving the mean scores {baseline}."
    elif result.get("loss") is not None:
        error = format_number(result["loss"] ** 0.5)
        summary = f"RMS error {error} on {format_count(result['rows'], 'training row')}, with none held out."
    else:
        return ""
    if summary and (leaking_columns := result.get("giveaways")):
        summary += f" This relies on columns that give the answer away: {', '.join(leaking_columns)}."
    return summary


def _format_forecast_score(result: ResultFields) -> str:
    backtest = result.get("backtest") or {}
    if backtest.get("error") is None:
        return ""
    error, baseline = (format_number(backtest[key]) for key in ("error", "baseline"))
    return f"mean absolute error {error} in backtests; repeating the last season scores {baseline}."


def _format_tetris_score(result: ResultFields) -> str:
    if "interval" not in result:  # Only a rating estimates the mean; a played game is cut short.
        return ""
    return f"an estimated {format_number(result['lines'], 2)} lines a game."


def _format_lander_score(result: ResultFields) -> str:
    if not (scores := result.get("scores", [])[-100:]):
        return ""
    noun = "final training episode" if "solved" in result else "episode"
    return f"a mean return of {sum(scores) / len(scores):.0f} over {format_count(len(scores), noun)}; 200 is solved."


def _format_maze_score(result: ResultFields) -> str:
    if result.get("arrival") is None or result.get("score") is None:
        return ""
    arrival, score = format_percent(result["arrival"]), format_number(result["score"])
    return f"reaches a goal in {arrival} of episodes, with an expected return of {score}."


def _format_agent_score(result: ResultFields) -> str:
    if result.get("score") is None or result.get("baseline") is None:
        return ""
    score, baseline = (format_number(result[key], 3) for key in ("score", "baseline"))
    return f"a mean return of {score}; random play scores {baseline}."


#: By model kind. Each returns "" if the result has no score. Chance and Write have none.
SCORE_FORMATTERS: dict[str, Callable[[ResultFields], str]] = {
    "linear": _format_table_score,
    "formula": _format_table_score,
    "learner": _format_table_score,
    "images": lambda result: _format_accuracy(result, format_count(result["tested"], "held-out image")),
    "forecast": _format_forecast_score,
    "tetris": _format_tetris_score,
    "lander": _format_lander_score,
    "maze": _format_maze_score,
    "agent": _format_agent_score,
}
