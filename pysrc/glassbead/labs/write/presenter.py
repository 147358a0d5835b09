"""The Write page: whole texts, and one more that is sampled token by token."""

from collections.abc import Collection, Mapping, Sequence

from glassbead.engines.text.ngrams import MAX_ORDER
from glassbead.formatting import format_count
from glassbead.inputs.weights import parse_text_weights
from glassbead.labs.base import Event
from glassbead.labs.cumulative_chart import clip_to_unit_interval
from glassbead.labs.write.charts import (
    MAX_VISIBLE_CANDIDATES,
    build_overlap_chart,
    build_sampler_view,
    build_weight_form,
    get_weight_field_names,
)
from glassbead.labs.write.examples import get_description
from glassbead.labs.write.report import ReportPresenter
from glassbead.labs.write.result_panel import ResultPanel
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.write.generation import GenerationLimits
from glassbead.tasks.write.settings import WriteSettings
from glassbead.tasks.write.stepwise import StepwiseGenerationTask
from glassbead.views import Changes, Frame


class WritePresenter(ReportPresenter[StepwiseGenerationTask]):
    steps_per_second = 2.5

    def __init__(self, task: StepwiseGenerationTask) -> None:
        super().__init__(task)
        self.result_panel = ResultPanel(task)

    def render_frame(self) -> Frame:
        task = self.task
        model, unit, length = task.model, task.corpus.unit, task.state.length
        context_size = format_count(model.ngram_model.order, unit).removeprefix("1 ")
        return Frame(
            description=get_description(task.corpus, "" if task.has_user_text else task.settings.example),
            method_summary=(
                f"A Markov chain: the chance of each {unit} after the last {context_size}",
                "How surprising the source is to the model",
                "Counting, which finds the least surprise in one pass",
            ),
            main_views=[
                build_sampler_view(model, task.state),
                build_overlap_chart(model, task.overlap_estimates),
                *build_weight_form(model),
            ],
            result_views=self.result_panel.build_views(),
            detail_views=self.result_panel.details,
            status=f"{length} {unit}{'s' * (length != 1)} written",
        )

    def handle_event(self, event: Event) -> Changes | None:
        task = self.task
        if event.kind == "entry":
            weights = [
                event.values.get(name, "").strip() or "1" for name in get_weight_field_names(task.corpus)
            ]
            parse_text_weights(weights, task.corpus.text_names)  # Raises while the form is still visible.
            return {"weights": weights}
        if event.kind not in ("down", "action"):
            return None
        target, _, argument = event.name.partition(" ")
        match target:
            case "trade":
                return {"order": min(max(round(event.x), 1), MAX_ORDER)}
            case "again":
                task.reset_sampler(task.state.attempt + 1)
            case "source":
                self.result_panel.toggle_span(event.name)
            case "word":
                task.append_token(int(argument))
            case "bar":
                tokens, _, distribution = task.get_candidates()
                task.append_token(int(tokens[distribution.sample(clip_to_unit_interval(event.x))]))
        return None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task.restart_generation()
        self.result_panel = ResultPanel(self.task)

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        if self.task.corpus.stem_ids is None:
            return {}
        import snowballstemmer

        return {"language": snowballstemmer.algorithms()}

    def get_hidden_settings(self) -> Collection[str]:
        corpus = self.task.corpus
        is_applicable = {
            "example": not self.task.settings.text.strip(),
            "stem": not corpus.is_character_level,
            "verse_lines": corpus.is_line_based,
            "weights": len(corpus.text_names) > 1,
        }
        return [name for name, is_visible in is_applicable.items() if not is_visible]


def create_page_presenter(
    settings: WriteSettings, inputs: TaskInputs, limits: GenerationLimits
) -> WritePresenter:
    task = StepwiseGenerationTask(settings, inputs, limits)
    presenter = WritePresenter(task)
    if not task.model.prompt:
        task.advance_to_branch(MAX_VISIBLE_CANDIDATES)
    # An example opens with a complete chart. Only its first configuration is estimated eagerly.
    if len(task.cache.overlap_estimates) == 1 and not task.has_user_text:
        task.estimate_missing_orders()
    presenter.autorun = not task.has_all_estimates
    return presenter
