"""The terminal report of generated texts, and the summaries that the page shares with it."""

from collections.abc import Sequence

from glassbead.engines.text.corpus import Corpus
from glassbead.formatting import format_count, format_percent
from glassbead.labs.base import Presenter
from glassbead.tasks.write.generation import GenerationTask
from glassbead.views import Frame, Metric, MetricRow, Paragraph, View


class ReportPresenter[T: GenerationTask](Presenter[T]):
    """The report, which the presenters of the command and of the page share."""

    def render_frame(self) -> Frame:
        raise NotImplementedError("ReportPresenter renders no frames; use Lab.create_tab")

    def build_report(self) -> Sequence[View]:
        task = self.task
        texts = [
            f"{text}  [copied]" if passage.is_copy else text
            for text, passage in zip(task.texts, task.passages, strict=True)
        ]
        return [
            Paragraph(("\n" if task.is_single_line else "\n\n").join(texts)),
            *(Paragraph(diagnostic.message, "warn") for diagnostic in task.get_diagnostics()),
            Paragraph(describe_corpus(task.corpus), "quiet"),
            build_overlap_metrics(task),
        ]


def get_sentence_noun(corpus: Corpus) -> str:
    return "line" if corpus.is_line_based else "sentence"


def describe_corpus(corpus: Corpus) -> str:
    if corpus.is_unsegmented:
        structure = "that run on without sentences"
    else:
        structure = f"in {format_count(corpus.sentence_count, get_sentence_noun(corpus))}"
    return f"Learnt from {format_count(corpus.token_count, corpus.unit)} {structure}."


def build_overlap_metrics(task: GenerationTask) -> MetricRow:
    corpus, order, sampler = task.corpus, task.settings.order, task.generator.first_sentence_sampler
    max_overlap = max(passage.overlap for passage in task.passages)
    baseline = ""
    if corpus.stem_ids is None and max_overlap > order:
        baseline = f"order {order} always lifts runs of {order + 1}"
    copy_handling = "kept anyway" if task.settings.allow_copies else "rejected"
    return MetricRow(
        [
            Metric("Longest run from the source", format_count(max_overlap, corpus.unit), baseline),
            Metric(
                "Mostly copied",
                format_percent(sampler.copy_count / sampler.sample_count),
                f"of {sampler.sample_count:,} {get_sentence_noun(corpus)}s drawn; {copy_handling}",
            ),
        ]
    )
