"""The page's result: the generated texts with copied spans highlighted, and each span's source."""

from itertools import pairwise

from glassbead.engines.text.corpus import END, Corpus
from glassbead.engines.text.generation import Passage
from glassbead.engines.text.source_overlap import CopiedSpan, find_copied_spans
from glassbead.formatting import format_count, format_percent, truncate_text
from glassbead.labs.write.report import build_overlap_metrics, describe_corpus
from glassbead.tasks.write.generation import GenerationTask
from glassbead.views import Button, ButtonRow, Group, Paragraph, Span, TableView, View

EXCERPT_CONTEXT_WORDS = 18  # on each side of a copied span
MAX_SOURCE_ROWS = 200


class ResultPanel:
    """The views of one set of texts, which are built once. `spans` maps each action to its copied span."""

    def __init__(self, task: GenerationTask) -> None:
        self.corpus = corpus = task.corpus
        self.spans: dict[str, CopiedSpan] = {}
        self.selected_action = ""
        texts = [self._highlight_spans(passage) for passage in task.passages]
        if task.is_single_line:
            separator = "   " if corpus.is_name_list else "\n"
            texts = [[segment for text in texts for segment in (*text, separator)][:-1]]
        self.paragraphs = [Paragraph(text, quote=True) for text in texts]
        self.warnings = _build_warnings(task)
        hint = f"{describe_corpus(corpus)} Highlighted runs are lifted from the source: press one to see its place."
        reseed_button = Button("Write more", changes={"seed": (task.settings.seed + 1) % 2**32})
        self.footer: list[View] = [
            Paragraph(hint, "quiet"),
            ButtonRow([reseed_button]),
            build_overlap_metrics(task),
        ]
        self.details = [_build_source_table(task)]

    def toggle_span(self, action: str) -> None:
        self.selected_action = "" if action == self.selected_action else action

    def build_views(self) -> list[View]:
        """Return the views, with the selected span's excerpt directly below the text that contains it."""
        selected_span = self.spans.get(self.selected_action)
        views = list(self.warnings)
        for paragraph in self.paragraphs:
            views.append(paragraph)
            actions = (segment.action for segment in paragraph.text if isinstance(segment, Span))
            if selected_span and self.selected_action in actions:
                views.append(_build_excerpt(self.corpus, selected_span))
        return views + self.footer

    def _highlight_spans(self, passage: Passage) -> list[str | Span]:
        words, offset = passage.decode_words(self.corpus.token_strings), 0
        segments: list[str | Span] = []
        for span in find_copied_spans(self.corpus, passage.tokens):
            action = f"source {len(self.spans)}"
            self.spans[action] = span
            copied_text = "".join(words[span.start : span.stop])
            stripped = copied_text.rstrip()
            segments += [
                "".join(words[offset : span.start]),
                Span(stripped, "mark", action),
                copied_text[len(stripped) :],
            ]
            offset = span.stop
        segments.append("".join(words[offset:]).rstrip())
        if passage.is_copy:
            segments.append(Span(" [copied]", "quiet"))
        return [segment for segment in segments if segment]


def _build_warnings(task: GenerationTask) -> list[View]:
    views: list[View] = []
    for message, fix in task.get_diagnostics():
        views.append(Paragraph(message, "warn"))
        if fix:
            label = f"Use order {fix['order']}" if "order" in fix else "Learn by letter"
            views.append(ButtonRow([Button(label, changes=fix)]))
    if (task.settings.count or 0) > task.text_count:
        views.append(
            Paragraph(f"The page writes {task.text_count} at a time. The command has no such limit.", "quiet")
        )
    return views


def _build_excerpt(corpus: Corpus, span: CopiedSpan) -> Paragraph:
    """Return `span` with the source text around it."""
    span_start = span.source_position
    span_stop = span_start + span.stop - span.start
    text_index = int(corpus.get_text_index(span_start))
    text_start = int(corpus.text_ends[text_index - 1]) if text_index else 1
    text_stop = int(corpus.text_ends[text_index])
    margin = EXCERPT_CONTEXT_WORDS * (1 if corpus.is_line_based else corpus.tokens_per_word)
    excerpt_start, excerpt_stop = max(text_start, span_start - margin), min(text_stop, span_stop + margin)

    def decode_range(start: int, stop: int) -> str:
        return "".join(corpus.token_strings[token] for token in corpus.tokens[start:stop].tolist())

    prefix = "… " if excerpt_start > text_start and corpus.tokens[excerpt_start - 1] != END else ""
    suffix = " …" if excerpt_stop < text_stop else ""
    segments: list[str | Span] = [
        prefix + decode_range(excerpt_start, span_start).lstrip(),
        Span(decode_range(span_start, span_stop), "strong"),
        decode_range(span_stop, excerpt_stop).rstrip() + suffix,
    ]
    title = (
        f"In {truncate_text(corpus.text_names[text_index], 60)}, line {corpus.get_line_number(span_start):,}"
    )
    return Paragraph(segments, "quiet", title=title)


def _build_source_table(task: GenerationTask) -> View:
    corpus = task.corpus
    bounds = pairwise([0, *corpus.text_ends.tolist()])
    token_counts = [int((corpus.tokens[start:stop] != END).sum()) for start, stop in bounds]
    weighted_counts = task.model.ngram_model.text_weights * token_counts
    fractions = weighted_counts / weighted_counts.sum()
    rows: list[list[str | float | None]] = [
        [name, token_count, weight, format_percent(fraction)]
        for name, token_count, weight, fraction in zip(
            corpus.text_names, token_counts, task.model.config.weights, fractions, strict=True
        )
    ]
    form = "lines" if corpus.is_line_based else "prose"
    note = f"{format_count(corpus.unknown_token - 1, 'different ' + corpus.unit)}, read as {form}."
    header = ["Text", f"{corpus.unit.title()}s", "Weight", "Share of the model"]
    return Group(
        [TableView(header, rows[:MAX_SOURCE_ROWS], note=note)], collapsed=True, title="What it learnt from"
    )
