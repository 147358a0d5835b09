"""Charts of the data with a model, of the residuals, and of the loss by step."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.inputs.table import Column, Table
from glassbead.tasks.fit.dataset import RegressionDataset
from glassbead.tasks.fit.example import AGE_RANGE, HEIGHT_RANGE, PREDICTION_AGE
from glassbead.views import Axis, Chart
from glassbead.views.marks import Label, Line, Mark, Points, Polygon, Segments

if TYPE_CHECKING:
    from glassbead.models.base import TableModel

DATA_COLOUR, MODEL_COLOUR, ERROR_COLOUR = "blue", "orange", "red"
MAIN_ASPECT, SIDE_ASPECT = 1.5, 1.0
MAX_ERROR_BAR_ROWS = 60
CURVE_POINT_COUNT = 121
EDITING_HINT = "Drag a point, or tap to add or remove one."


class FitCharts:
    """Builds the charts of one dataset's sample. The axes stay fixed while the model changes."""

    def __init__(self, dataset: RegressionDataset, is_example: bool) -> None:
        self.is_example = is_example
        self.target_name = dataset.target.name
        self.sample_table = dataset.sample_table
        self.targets = self.sample_table.columns[-1].values
        self.x_column = x_column = self.sample_table.columns[0]
        self.is_univariate = len(dataset.input_columns) == 1 and x_column.is_numeric
        self.y_limits = HEIGHT_RANGE if is_example else _compute_limits(self.targets, 0.15)
        self.y_axis = Axis("height (cm)" if is_example else self.target_name, *self.y_limits)
        self.sample_note = ""
        if len(self.targets) < dataset.row_count:
            self.sample_note = f"Showing {len(self.targets):,} of the {dataset.row_count:,} rows."
        if self.is_univariate:
            low, high = AGE_RANGE if is_example else _compute_limits(x_column.values, 0.05)
            x_label = "age (years)" if is_example else x_column.name
            self.x_axis = Axis(x_label, low, high, is_date=x_column.kind == "date")
            self.curve_x = np.linspace(low, high, CURVE_POINT_COUNT)
            self.curve_table = Table([Column(x_column.name, x_column.kind, self.curve_x)])

    def predict_rows(self, model: TableModel, table: Table | None = None) -> FloatArray:
        """Return the predictions for `table`; by default, for the sample."""
        return np.array(model.predict_columns(table or self.sample_table)["prediction"])

    def build_dashed_curve(self, model: TableModel, colour: str, label: str = "") -> Line:
        """Return the curve of a second model, for comparison."""
        return Line(
            self.curve_x, self.predict_rows(model, self.curve_table), dash=True, colour=colour, label=label
        )

    def build_fit_chart(
        self,
        model: TableModel | None,
        span: int = 7,
        aspect: float = MAIN_ASPECT,
        show_interval: bool = False,
        background: Sequence[Mark] = (),
        foreground: Sequence[Mark] = (),
    ) -> Chart:
        """Plot the model's curve with the data or, unless `is_univariate`, actual against predicted values."""
        if not self.is_univariate:
            return self._build_parity_chart(model, span, aspect)
        x = self.x_column.values
        marks = (
            self._build_model_marks(model, show_interval) if model else [self._build_scatter(x, self.targets)]
        )
        return Chart(
            [*background, *marks, *foreground],
            self.x_axis,
            self.y_axis,
            aspect,
            title="The data and the model",
            alt=f"{self.target_name} against {self.x_column.name} for {len(x):,} rows, with the model.",
            note=EDITING_HINT if self.is_example else self.sample_note,
            id="data",
            interaction="drag" if self.is_example else "",
            span=span,
        )

    def build_residual_chart(self, model: TableModel, span: int = 5, aspect: float = SIDE_ASPECT) -> Chart:
        predictions = self.predict_rows(model)
        residuals = self.targets - predictions
        if self.is_univariate:
            x, x_axis = self.x_column.values, self.x_axis
        else:
            x, x_axis = (
                predictions,
                Axis(f"predicted {self.target_name}", *_compute_limits(predictions, 0.05)),
            )
        y_limit = 1.25 * max(np.nan_to_num(abs(residuals)).max(), 1e-9 * abs(self.targets).max()) or 1.0
        error_bars = (
            [Segments(x, 0, x, residuals, 2.5, colour=ERROR_COLOUR)] if len(x) <= MAX_ERROR_BAR_ROWS else []
        )
        zero_line = Line([x_axis.low or 0, x_axis.high or 0], [0, 0], colour=MODEL_COLOUR)
        return Chart(
            [*error_bars, zero_line, self._build_scatter(x, residuals)],
            x_axis,
            Axis("actual − predicted", -y_limit, y_limit),
            aspect,
            title="Residuals",
            alt=f"What the model misses each of {len(x):,} rows by.",
            note=f"A shapeless cloud is good; a curve is not. {self.sample_note}".strip(),
            span=span,
        )

    def _build_scatter(self, x: FloatArray, y: FloatArray) -> Mark:
        size, alpha = (13, 1.0) if self.is_example else (8, 0.85) if len(x) <= 200 else (6, 0.65)
        return Points(x, y, size=size, alpha=alpha, colour=DATA_COLOUR)

    def _build_model_marks(self, model: TableModel, show_interval: bool) -> list[Mark]:
        """Return the marks of the data and the model, in drawing order."""
        x, output = self.x_column.values, model.predict_columns(self.curve_table)
        marks: list[Mark] = []
        if show_interval and "low" in output and np.isfinite([output["low"], output["high"]]).all():
            outline = np.r_[self.curve_x, self.curve_x[::-1]], np.r_[output["low"], output["high"][::-1]]
            marks.append(Polygon(*outline, colour=MODEL_COLOUR, alpha=0.13, label="95% interval"))
        curve = Line(self.curve_x, output["prediction"], width=3, colour=MODEL_COLOUR)
        scatter = self._build_scatter(x, self.targets)
        if len(x) <= MAX_ERROR_BAR_ROWS:
            error_bars = Segments(x, self.targets, x, self.predict_rows(model), 2.5, colour=ERROR_COLOUR)
            marks += [error_bars, curve, scatter]
        else:
            marks += [scatter, curve]
        return [*marks, *self._build_prediction_marks(model)] if self.is_example else marks

    def _build_prediction_marks(self, model: TableModel) -> list[Mark]:
        """Mark the worked example's prediction at PREDICTION_AGE."""
        age = PREDICTION_AGE
        height = self.predict_rows(model, Table([Column("age", "number", np.array([age]))]))[0]
        if not HEIGHT_RANGE[0] <= height <= HEIGHT_RANGE[1]:
            return []
        return [
            Line([age, age], [HEIGHT_RANGE[0], height], width=1, dash=True, colour="muted"),
            Points([age], [height], size=12, shape="diamond", colour=MODEL_COLOUR),
            Label(
                age - 0.2,
                min(height + 2.5, 158),
                format_number(round(height, 1)),
                13,
                anchor="right",
                bold=True,
            ),
        ]

    def _build_parity_chart(self, model: TableModel | None, span: int, aspect: float) -> Chart:
        name, limits = self.target_name, list(self.y_limits)
        predictions = self.predict_rows(model) if model else np.full(len(self.targets), self.targets.mean())
        diagonal = Line(limits, limits, colour=MODEL_COLOUR, label="a perfect prediction")
        return Chart(
            [self._build_scatter(predictions, self.targets), diagonal],
            Axis(f"predicted {name}", *self.y_limits),
            self.y_axis,
            aspect,
            title="Predicted and actual",
            alt=f"Actual {name} against predicted {name} for {len(predictions):,} rows.",
            note=f"The nearer the line, the better the prediction. {self.sample_note}".strip(),
            span=span,
        )


def build_loss_chart(steps: Sequence[int], losses: Sequence[float], aspect: float) -> Chart:
    clipped_losses = np.maximum(losses, max(1e-12 * max(losses), 1e-100))  # positive, for the log axis
    return Chart(
        [
            Line(steps, clipped_losses, colour="purple"),
            Points(steps[-1:], clipped_losses[-1:], size=14, shape="bead"),
        ],
        Axis("step", 0, 1.04 * max(10, steps[-1])),
        Axis("cost", clipped_losses.min() / 1.5, clipped_losses.max() * 1.5, log=True),
        aspect,
        title="The cost as it learns",
        alt=f"The cost after each step. It began at {losses[0]:.4g}, and is now {losses[-1]:.4g}.",
        span=5,
    )


def _compute_limits(values: FloatArray, margin_fraction: float) -> tuple[float, float]:
    finite_values = values[np.isfinite(values)]
    low, high = (float(finite_values.min()), float(finite_values.max())) if len(finite_values) else (0.0, 1.0)
    margin = margin_fraction * (high - low or abs(high) or 1.0)
    return low - margin, high + margin
