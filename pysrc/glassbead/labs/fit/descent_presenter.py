"""The presenter of gradient descent: its path on the loss surface, and a diagnosis of its convergence."""

from collections.abc import Collection

import numpy as np

from glassbead.formatting import format_count, format_number
from glassbead.labs.base import Event
from glassbead.labs.fit.linear_presenter import SearchPresenter
from glassbead.tasks.fit.optimisers import DescentSearch, LossSurface
from glassbead.tasks.fit.search import GradientDescentTask
from glassbead.views import Button, ButtonRow, Changes, Code, Paragraph, View

ILL_CONDITIONED_THRESHOLD = 300  # above this condition number, descent is reported as slow
MAX_DISPLAYED_LOSS = 1e100


class GradientDescentPresenter(SearchPresenter[GradientDescentTask]):
    next_stage = "Next: solve exactly", "exact"
    search_steps_per_second = 12.0

    def __init__(self, task: GradientDescentTask, is_tutorial: bool) -> None:
        super().__init__(task, is_tutorial)
        self._slider_values = task.settings.b, task.settings.k

    @property
    def _descent(self) -> DescentSearch:
        descent: DescentSearch = self.task.state.search
        return descent

    def handle_event(self, event: Event) -> Changes | None:
        task = self.task
        if event.name != "map" or event.kind != "down" or task.is_factorising or not task.is_straight_line:
            return super().handle_event(event)
        task.restart_search()  # a click on the current start point changes no setting, but restarts too
        self.autorun = True
        parameters = self._descent.surface.to_parameters(np.array([event.y, event.x]))
        return {"bead": tuple(float(f"{value:.8g}") for value in parameters)}

    def on_settings_changed(self, names: Collection[str]) -> None:
        super().on_settings_changed(names)
        if {"bead", "rate", "scale", "points"} & set(names):
            self.task.restart_search()
            self.autorun = True

    def on_activated(self) -> None:
        """Restart from the line that the user set in the first stage, if it has changed."""
        super().on_activated()
        slider_values = self.task.settings.b, self.task.settings.k
        if slider_values != self._slider_values:
            self._slider_values = slider_values
            self.task.restart_search()

    def _get_applicable_settings(self) -> Collection[str]:
        names = {*super()._get_applicable_settings(), "scale", "rate", "steps"}
        return names if self.is_tutorial else {*names, "start"}

    def _get_method_summary(self) -> tuple[str, str]:
        return self._get_model_name(), "gradient descent: a small step downhill, again and again"

    def _get_description(self) -> str:
        if self.task.is_factorising or not self.task.is_straight_line:
            return (
                "Each step moves every parameter a little, in the direction that lowers the cost fastest. "
                "Turn off scaling or raise the rate to see how descent fails."
            )
        if self._descent.is_unstable:
            return (
                "The gradient says which way is down, but not how far. At this rate each step leaps over "
                "the bottom and lands higher on the far side, where the slope is steeper and the next leap "
                "longer."
            )
        if not self.task.settings.scale:
            return (
                "Unscaled, a steeper line and a higher line are nearly the same change, so the bowl is a "
                "long, thin valley. A step that is safe across its walls barely moves along its floor: the "
                "bead drops in, then crawls."
            )
        return (
            "Every line is a place on this surface, and its cost is the height there. The bead feels only "
            "the slope beneath it, and steps downhill. Press Run, or click the map to drop it, and watch "
            "the line follow; then try it unscaled, or too fast."
        )

    def _build_main_views(self) -> list[View]:
        from glassbead.labs.fit.charts import SIDE_ASPECT, build_loss_chart

        task, descent, charts = self.task, self._descent, self._charts
        model = task.get_model()
        if task.is_factorising:
            return [charts.build_fit_chart(model, 12, 2)]
        if descent.is_unstable and abs(descent.losses[-1]) < MAX_DISPLAYED_LOSS:
            model = descent.create_current_model()
        losses = np.minimum(descent.losses, MAX_DISPLAYED_LOSS).tolist()
        loss_chart = build_loss_chart(
            descent.iteration_counts, losses, 2 if task.is_straight_line else SIDE_ASPECT
        )
        preset_key = task.settings.scale, descent.is_unstable
        presets = self._cache.get_or_compute("presets", preset_key, self._build_preset_buttons)
        if not task.is_straight_line:
            return [charts.build_fit_chart(model), loss_chart, presets]
        from glassbead.labs.fit.loss_surface_charts import LossSurfaceCharts

        surface, start_point = descent.surface, descent.path[0]
        surface_charts = self._cache.get_or_compute(
            "surface_charts", (surface, start_point.tolist()), lambda: LossSurfaceCharts(surface, start_point)
        )
        return [
            charts.build_fit_chart(model, 4, 1.0),
            surface_charts.build_contour_chart(descent.path, descent.learning_rate, 4),
            surface_charts.build_surface_chart(descent.path, 4),
            presets,
            self._build_gradient_view(),
            loss_chart,
        ]

    def _build_preset_buttons(self) -> ButtonRow:
        """Return a button for each behaviour of descent: fast convergence, slow convergence and divergence."""
        is_scaled, is_unstable = self.task.settings.scale, self._descent.is_unstable
        unstable_rate = float(
            f"{1.06 * LossSurface(self.task.exact_fit, is_scaled=True).max_stable_rate:.3g}"
        )
        return ButtonRow(
            [
                Button(
                    "Scaled", changes={"scale": True, "rate": None}, pressed=is_scaled and not is_unstable
                ),
                Button(
                    "Unscaled",
                    changes={"scale": False, "rate": None},
                    pressed=not is_scaled and not is_unstable,
                ),
                Button("Too fast", changes={"scale": True, "rate": unstable_rate}, pressed=is_unstable),
            ]
        )

    def _build_gradient_view(self) -> Code:
        descent = self._descent
        surface, point, learning_rate = descent.surface, descent.path[-1], descent.learning_rate
        with np.errstate(all="ignore"):
            gradient = surface.compute_gradient(point)
        k, b, x = ("k′", "b′", "z") if surface.is_scaled else ("k", "b", "x")
        lines = []
        if surface.is_scaled:
            values = self.task.dataset.input_columns[0].values
            origin = getattr(self.task.design.features[0], "origin", 0.0)
            mean, std = self._cache.get_or_compute(
                "x_moments", None, lambda: (values.mean() - origin, values.std())
            )
            lines.append(f"z = (x − {format_number(mean)}) / {format_number(std)}")
        lines += [
            f"error = {k}·{x} + {b} − y",
            "",
            f"∂cost/∂{k} = 2·mean(error·{x}) = {_format_derivative(gradient[1], surface)}",
            f"∂cost/∂{b} = 2·mean(error)   = {_format_derivative(gradient[0], surface)}",
            "",
        ]
        for name, index in ((k, 1), (b, 0)):
            derivative = _format_derivative(gradient[index], surface, bracket_negative=True)
            next_value = format_number(point[index] - learning_rate * gradient[index], 5)
            value = format_number(point[index], 5)
            lines.append(f"{name} ← {value} − {format_number(learning_rate)} × {derivative} = {next_value}")
        return Code("\n".join(lines), title="The gradient, and the next step", span=7)

    def _build_search_summary(self) -> list[View]:
        descent = self._descent
        surface, steps = descent.surface, format_count(descent.iteration_count, "step")
        if descent.converged:
            rate = format_number(descent.learning_rate)
            return [Paragraph(f"The bead reached the bottom in {steps}, at a rate of {rate}.", "good")]
        if not descent.iteration_count:
            return [Paragraph("This is where the bead starts.")]
        if descent.is_unstable:
            return [
                Paragraph(
                    f"{self.task.describe_divergence()} The line given is the best that it passed.", "bad"
                ),
                ButtonRow([Button("Use a safe rate", changes={"rate": None})]),
            ]
        status = (
            f"It has not converged after {steps}." if descent.done else f"After {steps}, it is still rolling."
        )
        eigenvalues = surface.hessian_eigenvalues
        condition_number = eigenvalues[0] / max(eigenvalues[-1], 1e-32 * eigenvalues[0])
        if condition_number > ILL_CONDITIONED_THRESHOLD:
            ratio = format_number(condition_number, 2)
            cause = f"It crawls: the valley curves {ratio} times more sharply across than along."
            advice = (
                "These columns are nearly alike: solve exactly."
                if surface.is_scaled
                else "Scaling makes it round."
            )
            return [Paragraph(f"{status} {cause} {advice}", "warn")]
        if descent.learning_rate < 0.01 * surface.max_stable_rate:
            return [
                Paragraph(
                    f"{status} The rate is very low: try {format_number(surface.get_safe_rate())}.", "warn"
                )
            ]
        return [Paragraph(status, "warn" if descent.done else "")]


def _format_derivative(derivative: float, surface: LossSurface, bracket_negative: bool = False) -> str:
    text = "0" if abs(derivative) < 1e-6 * surface.target_scale else format_number(derivative, 3)
    return f"({text})" if bracket_negative and text[0] == "-" else text
