"""The presenter of a search of the user's function."""

from collections.abc import Collection, Mapping, Sequence

from glassbead.formatting import format_list
from glassbead.inputs.output_tail import OutputTail
from glassbead.labs.base import Presenter
from glassbead.labs.optimise.report import build_diagnostics, build_race_table, build_summary, describe_method
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise.examples import EXAMPLE_SOURCES
from glassbead.tasks.optimise.settings import OptimiseSettings
from glassbead.tasks.optimise.snapshot import find_best_snapshot
from glassbead.tasks.optimise.user_function import UserFunctionTask
from glassbead.views import Button, ButtonRow, Code, Frame, Paragraph, View

EXAMPLE_STEPS_PER_SECOND = 250.0


class UserFunctionPresenter(Presenter[UserFunctionTask]):
    """`output_tail` is the stream to which `task` redirects the function's output, if it does."""

    def __init__(self, task: UserFunctionTask, output_tail: OutputTail | None = None) -> None:
        super().__init__(task)
        self.output_tail = output_tail
        self.is_example = task.settings.code in EXAMPLE_SOURCES.values()
        self.autorun = self.is_example
        self.steps_per_second = EXAMPLE_STEPS_PER_SECOND if self.is_example else None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task.update_limits()

    def build_report(self) -> Sequence[View]:
        snapshots = self.task.get_snapshots()
        return [
            *build_summary(self.task, snapshots),
            *build_race_table(snapshots),
            *build_diagnostics(find_best_snapshot(snapshots), self.task.first_error_message),
        ]

    def render_frame(self) -> Frame:
        from glassbead.labs.optimise.charts import build_convergence_chart, build_trial_chart

        task = self.task
        if task.done and not task.has_model():
            raise task.make_all_failed_error()
        snapshots = task.get_snapshots()
        main_views: list[View] = [
            build_convergence_chart(snapshots, "cost"),
            build_trial_chart(snapshots, *self._select_chart_axes()),
        ]
        if self.is_example:  # The buttons replace the code, so they are hidden once the user has edited it.
            main_views.insert(0, self._build_example_buttons())
        detail_views = [
            *build_race_table(snapshots),
            *build_diagnostics(find_best_snapshot(snapshots), task.first_error_message, task.done),
        ]
        if self.output_tail and self.output_tail.text:
            detail_views.append(Code(self.output_tail.text, title="What it printed last"))
        result_views: list[View] = [Paragraph("Press Run to start the search.", "quiet")]
        if task.trial_count:
            result_views = build_summary(task, snapshots)
        direction = "high" if task.settings.maximise else "low"
        return Frame(
            "Write a function called cost, in Python or JavaScript, or open a file that has one, and press Run. "
            "The search knows nothing of what is inside: it only tries settings and sees what comes back. "
            "Try a race, to see how differently the methods go about it.",
            (
                f"Your function's {format_list(task.space.names)}",
                f"What it returns, as {direction} as possible",
                describe_method(snapshots),
            ),
            main_views,
            result_views,
            detail_views,
            task.get_status() if task.trial_count else "",
        )

    def _build_example_buttons(self) -> ButtonRow:
        buttons = [
            Button(
                label, changes={"code": source, "maximise": False}, pressed=source == self.task.settings.code
            )
            for label, source in EXAMPLE_SOURCES.items()
        ]
        return ButtonRow(buttons, title="Examples")

    def _select_chart_axes(self) -> tuple[int, int | None]:
        """Return the parameter indices for x and y: those in the settings, or else numeric ones first."""
        space, settings = self.task.space, self.task.settings
        default_order = sorted(range(len(space)), key=lambda index: space.parameters[index].is_categorical)
        x_index = space.names.index(settings.across) if settings.across in space.names else None
        y_index = space.names.index(settings.up) if settings.up in space.names else None
        if x_index is None:
            x_index = next((index for index in default_order if index != y_index), 0)
        if y_index is None or y_index == x_index:
            y_index = next((index for index in default_order if index != x_index), None)
        return x_index, y_index

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        return {"across": self.task.space.names, "up": self.task.space.names}

    def get_hidden_settings(self) -> Collection[str]:
        return ("across", "up") if len(self.task.space) < 3 else ()


def create_user_function_tab(settings: OptimiseSettings, inputs: TaskInputs) -> UserFunctionPresenter:
    """Create the page's tab, which shows what the function prints."""
    output_tail = OutputTail()
    return UserFunctionPresenter(UserFunctionTask(settings, inputs, output_stream=output_tail), output_tail)
