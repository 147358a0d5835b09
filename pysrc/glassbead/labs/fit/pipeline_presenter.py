"""The presenter of a FitPipelineTask: its current task's presenter, with the choice of model and any leaks."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glassbead.formatting import format_list, format_number, truncate_text
from glassbead.labs.base import Event, Presenter
from glassbead.tasks.base import DataTable
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.cache import LatestValueCache
from glassbead.tasks.fit.pipeline import FitPipelineTask
from glassbead.views import Button, ButtonRow, Changes, Frame, Paragraph, TableView, View


class PipelinePresenter(Presenter[FitPipelineTask]):
    autorun = True

    def __init__(self, task: FitPipelineTask, create_presenter: Callable[[FitTask], Presenter[Any]]) -> None:
        super().__init__(task)
        self._cache = LatestValueCache()
        self._create_presenter = create_presenter
        self._cached_presenter = create_presenter(task.current_task)

    @property
    def _presenter(self) -> Presenter[Any]:
        if self._cached_presenter.task is not (task := self.task.current_task):
            self._cached_presenter = self._create_presenter(task)
        return self._cached_presenter

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        """Only the first fit is animated."""
        state = self.task.state
        is_animated = not state.task.done and not (state.choice and state.choice["compared"])
        return self._presenter.steps_per_second if is_animated else None

    def render_frame(self) -> Frame:
        frame = self._presenter.render_frame()
        key = frame.result_views, self.task.state.choice, bool(self.task.get_leak_free_metrics())
        result_views, comparison_views = self._cache.get_or_compute(
            "findings",
            key,
            lambda: (self._insert_findings(frame.result_views), self._build_comparison_table()),
        )
        return replace(
            frame,
            result_views=result_views,
            detail_views=[*comparison_views, *frame.detail_views],
            status=self.task.get_status(),
        )

    def build_report(self) -> Sequence[View]:
        return [*self._insert_findings(self._presenter.build_report()), *self._build_comparison_table()]

    def handle_event(self, event: Event) -> Changes | None:
        return self._presenter.handle_event(event)

    def on_settings_changed(self, names: Collection[str]) -> None:
        self._presenter.on_settings_changed(names)

    def on_activated(self) -> None:
        self.autorun = True

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        return self._presenter.get_choices()

    def get_hidden_settings(self) -> Collection[str]:
        """Under "auto", the linear options stay on offer whichever model wins, since each selects linear."""
        hidden_names = set(self._presenter.get_hidden_settings())
        if self.task.is_auto:
            hidden_names -= {"method", "degree", "intercept", "formula"}
            hidden_names |= {"rounds", "depth", "layers"}
        return sorted(hidden_names)

    def build_download(self, file_name: str) -> DataTable | bytes:
        return self._presenter.build_download(file_name)

    def _insert_findings(self, views: Sequence[View]) -> list[View]:
        """Insert the leak warning and the reason for the model after the paragraph about the split."""
        findings = self._build_leak_warning()
        choice = self.task.get_choice()
        if (
            choice.get("compared")
            or self.task.state.choice is None
            or self.task.state.changes.get("model") == "boosting"
        ):
            findings.append(Paragraph(choice["reason"]))
        split_reason = self.task.state.task.dataset.split_plan.reason
        index = next(
            (
                index + 1
                for index, view in enumerate(views)
                if isinstance(view, Paragraph) and view.text == split_reason
            ),
            len(views),
        )
        return [*views[:index], *findings, *views[index:]]

    def _build_leak_warning(self) -> list[View]:
        names, dataset = self.task.leaking_columns, self.task.state.task.dataset
        if not names:
            return []
        text = (
            f"{format_list(names)} gives the answer away: alone, it all but settles {dataset.target.name}. "
            "If it will not be known when you predict, the score means nothing."
        )
        if (metrics := self.task.get_leak_free_metrics()) and metrics.test_row_count:
            text += f" Without it, the typical miss is {format_number(math.sqrt(metrics.test_loss), 3)}."
        other_names = [column.name for column in dataset.input_columns if column.name not in names]
        button = Button(f"Leave out {truncate_text(format_list(names))}", changes={"x": other_names})
        return [Paragraph(text, "warn"), ButtonRow([button])]

    def _build_comparison_table(self) -> list[View]:
        candidates, changes = self.task.get_choice().get("compared", []), self.task.state.changes
        if len(candidates) < 2:
            return []
        from glassbead.tasks.fit.comparison import format_model_title

        return [
            TableView(
                ["Model", "Typical miss"],
                [
                    [
                        format_model_title(item["model"], item["transform"] == "log"),
                        format_number(math.sqrt(item["loss"]), 3),
                    ]
                    for item in candidates
                ],
                highlighted_rows=[
                    index for index, item in enumerate(candidates) if changes.items() <= item.items()
                ],
                title="The models compared",
                note="Each is cross-validated on the same folds.",
                span=12,
            )
        ]
