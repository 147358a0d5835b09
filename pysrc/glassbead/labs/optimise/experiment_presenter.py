"""The page's tab for experiments by hand: a form for the next try, and the editable table of past ones."""

from collections.abc import Collection, Mapping, Sequence

from glassbead.errors import InputError
from glassbead.formatting import format_count
from glassbead.labs.base import Event, Presenter
from glassbead.labs.optimise.experiment_report import (
    METHOD_SUMMARY,
    SuggestPresenter,
    build_effect_charts,
    build_parameter_table,
    build_summary,
    describe_suggestion,
    format_assignments,
)
from glassbead.tasks.optimise.experiment_editor import FAILED_TEXT, ExperimentTask
from glassbead.views import (
    Button,
    ButtonRow,
    Changes,
    FilePicker,
    FormField,
    Frame,
    Group,
    InputForm,
    Paragraph,
    TableView,
    View,
)

MAX_LISTED_ROWS = 300
MAX_PENDING_BUTTONS = 3
FORM_ID = "try"


class ExperimentPresenter(Presenter[ExperimentTask]):
    """The form shows the suggestion, or the row at `selected_row`, with `typed_texts` over it."""

    def __init__(self, task: ExperimentTask) -> None:
        super().__init__(task)
        self.selected_row: int | None = None
        self.typed_texts: dict[str, str] = {}
        self.error_message = ""
        self.undo_stack: list[str] = []
        self._cached_views: tuple[list[View], list[View]] | None = None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task = ExperimentTask(self.task.settings, self.task.inputs)
        self._cached_views = None
        self._select_row(None)

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "entry":
            self.typed_texts = dict(event.values)
        if event.kind != "action":
            return None
        task, row_index = self.task, self.selected_row
        action, _, argument = event.name.partition(":")
        if action in ("select", "cancel"):
            self._select_row(
                int(argument) if argument.isdecimal() and int(argument) < len(task.rows) else None
            )
        elif action == "undo" and self.undo_stack:
            return {"tries": self.undo_stack.pop(), "ranges": task.settings.ranges}
        elif action == "delete" and row_index is not None:
            return self._replace_table(task.delete_rows(row_index, row_index + 1))
        elif action == "clear":
            return self._replace_table(task.delete_rows(0, len(task.rows)))
        elif action in ("save", "fail"):
            texts = self._get_form_texts()
            if action == "fail":
                texts[task.analysis.log.result_name] = FAILED_TEXT
            try:
                return self._replace_table(task.save_row(row_index, texts))
            except InputError as error:
                self.error_message = str(error)
        return None

    def _select_row(self, row_index: int | None) -> None:
        self.selected_row, self.typed_texts, self.error_message = row_index, {}, ""

    def _replace_table(self, tries: str) -> Changes:
        self.undo_stack.append(self.task.settings.tries)
        self._select_row(None)
        # The result's name is stored, since a column that loses its range could otherwise be taken for it.
        return {"tries": tries, "result_column": self.task.analysis.log.result_name}

    def _get_form_texts(self) -> dict[str, str]:
        analysis = self.task.analysis
        texts: dict[str, str] = {}
        if self.selected_row is not None:
            texts = self.task.rows[self.selected_row]
        elif analysis.suggestions:
            texts = {name: str(value) for name, value in analysis.suggestions[0].parameters.items()}
        texts = texts | self.typed_texts
        return {name: texts.get(name, "") for name in (*analysis.space.names, analysis.log.result_name)}

    def build_report(self) -> Sequence[View]:
        return SuggestPresenter(self.task.analysis).build_report()

    def render_frame(self) -> Frame:
        task, analysis = self.task, self.task.analysis
        if self._cached_views is None:
            self._cached_views = build_effect_charts(analysis), [build_parameter_table(analysis)]
        charts, detail_views = self._cached_views
        result_views = build_summary(analysis)
        if analysis.suggestions:
            result_views.append(
                Paragraph(f"Try next: {format_assignments(analysis.suggestions[0].parameters)}.")
            )
        example_note = "These cookie scores are made up. " if task.is_example else ""
        return Frame(
            f"{example_note}Name your settings under Ranges, or open a spreadsheet of past tries. "
            "Try what is suggested, or anything else, and type the result when you have it. "
            "Your tries stay on this device.",
            METHOD_SUMMARY,
            [self._build_form(), *charts, *self._build_table(), FilePicker("spreadsheet")],
            result_views,
            detail_views,
            format_count(len(task.rows), "try", "tries"),
        )

    def _build_form(self) -> Group:
        analysis = self.task.analysis
        choices = {
            parameter.name: [str(value) for value in parameter.values]
            for parameter in analysis.space.parameters
            if parameter.is_categorical
        }
        fields = [
            FormField(name, text, choices.get(name, ())) for name, text in self._get_form_texts().items()
        ]
        buttons = [Button("Save this try", "save"), Button("It failed", "fail")]
        if self.selected_row is not None:
            title, explanation = f"Row {self.selected_row + 1}", "Correct any value, and save it."
            buttons += [Button("Delete this row", "delete"), Button("Cancel", "cancel")]
        elif analysis.suggestions:
            title, explanation = "Try next", describe_suggestion(analysis, analysis.suggestions[0])
        else:
            title, explanation = "Add a try", "Every combination has been tried. You can still repeat one."
        if self.selected_row is None:
            buttons += [
                Button(f"Enter the result of row {index + 1}", f"select:{index}")
                for index in analysis.pending_rows[-MAX_PENDING_BUTTONS:].tolist()
            ]
        views: list[View] = [Paragraph(explanation), InputForm(FORM_ID, fields, "save"), ButtonRow(buttons)]
        if self.error_message:
            views.append(Paragraph(self.error_message, "bad"))
        return Group(views, title=title)

    def _build_table(self) -> list[View]:
        task, analysis = self.task, self.task.analysis
        buttons = [Button("Revert the last edit", "undo")] if self.undo_stack else []
        if not task.rows:
            return [ButtonRow(buttons)] if buttons else []
        names = [*analysis.space.names, analysis.log.result_name]
        row_indices = range(len(task.rows) - 1, -1, -1)[:MAX_LISTED_ROWS]
        table = TableView(
            ["Row", *names],
            [[index + 1, *(task.rows[index].get(name, "") for name in names)] for index in row_indices],
            "The latest is first. Choose a row to correct it, or to fill in a result that you left blank.",
            [position for position, index in enumerate(row_indices) if index == analysis.best_row],
            [f"select:{index}" for index in row_indices],
            title="Tries",
        )
        return [table, ButtonRow([*buttons, Button("Delete all tries", "clear")])]

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        try:
            return {"result_column": self.task.table.names}
        except InputError:
            return {}
