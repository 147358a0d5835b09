"""Write's main views: the sampling of one token, the overlap by order, and the text weights."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from glassbead.engines.text.corpus import END, Corpus, join_words
from glassbead.engines.text.ngrams import MAX_ORDER
from glassbead.formatting import format_count, format_number, format_percent, truncate_text
from glassbead.labs.cumulative_chart import build_cumulative_chart
from glassbead.labs.write.report import get_sentence_noun
from glassbead.views import (
    Axis,
    BarList,
    Button,
    ButtonRow,
    Chart,
    FormField,
    Group,
    InputForm,
    Paragraph,
    Span,
    View,
)
from glassbead.views.marks import Line, Mark, Points, Rectangles, get_series_colour

if TYPE_CHECKING:
    from glassbead.engines.text.generation import OverlapEstimate
    from glassbead.engines.text.token_sampler import TokenSampler
    from glassbead.models.write import WriteModel

MAX_VISIBLE_CANDIDATES = 5


def build_sampler_view(model: WriteModel, sampler: TokenSampler) -> View:
    """Return the text so far with its context in bold, the candidates, and the sample among them."""
    corpus = model.corpus
    reset_buttons = ButtonRow([Button("Write another" if sampler.finished else "Start again", "again")])
    title = f"One {corpus.unit} at a time"
    if sampler.finished:
        caveat = Paragraph(
            "Finished. Unlike the texts in the result, this one was not checked for copying.", "quiet"
        )
        return Group(
            [Paragraph(join_words(sampler.words), quote=True), caveat, reset_buttons], title=title, span=7
        )

    context = model.ngram_model.find_backoff_context(sampler.context)
    context_start = len(sampler.words) - sum(token != END for token in context)
    context_text = "".join(sampler.words[context_start:])
    segments: list[str | Span] = [
        "".join(sampler.words[:context_start]),
        Span(context_text, "strong"),
        Span("▁▁▁", "quiet"),
    ]
    paragraph = Paragraph([segment for segment in segments if segment], quote=True)
    tokens, counts, distribution = model.ngram_model.get_candidates(sampler.context)
    sampled_rank = int(distribution.sample(sampler.next_uniform))

    def get_label(rank: int) -> str:
        word = corpus.vocabulary[tokens[rank]]
        return truncate_text(word.strip()) or ("(space)" if word else "(end)")

    ranks = list(range(min(len(tokens), MAX_VISIBLE_CANDIDATES)))
    ranks[-1] = max(ranks[-1], sampled_rank)
    bars = BarList(
        [get_label(rank) for rank in ranks],
        distribution.probabilities[ranks].tolist(),
        [
            f"{format_percent(distribution.probabilities[rank], 1)} ({format_number(counts[rank])}×)"
            for rank in ranks
        ],
        colours=[get_series_colour(rank) for rank in ranks],
        highlighted_rows=[ranks.index(sampled_rank)],
        actions=[f"word {tokens[rank]}" for rank in ranks],
        note=(
            f"{_describe_context(corpus, context, context_text)}, the source has {format_count(len(tokens), 'choice')}. "
            "Step takes the one drawn; press another, or the bar, to overrule it."
        ),
    )
    cumulative_chart = build_cumulative_chart(distribution, get_label, sampler.next_uniform, id="bar")
    return Group([paragraph, cumulative_chart, bars, reset_buttons], title=title, span=7)


def build_overlap_chart(model: WriteModel, estimates: Mapping[int, OverlapEstimate]) -> View:
    """Return the chart of the mean overlap ratio and the copy rate, by order."""
    orders, current_order = sorted(estimates), model.ngram_model.order
    overlap_percentages = [100 * estimates[order].mean_ratio for order in orders]
    copy_percentages = [100 * estimates[order].copy_rate for order in orders]
    marks: list[Mark] = [Rectangles(current_order - 0.4, 0, current_order + 0.4, 104, colour="wash")]
    if orders:
        marks += [
            Line(orders, overlap_percentages, colour="blue"),
            Line(orders, copy_percentages, colour="orange", dash=True),
            Points(orders, overlap_percentages, colour="blue", label="Copied share"),
            Points(orders, copy_percentages, colour="orange", shape="triangle", label="Mostly copied"),
        ]
    summary = ", ".join(
        f"{percentage:.0f}% at order {order}"
        for order, percentage in zip(orders, overlap_percentages, strict=True)
    )
    note = (
        f"How much of a {get_sentence_noun(model.corpus)} is one run from the source, and how many mostly copy. "
        "Press an order."
    )
    return Chart(
        marks,
        Axis("Order", 0.5, MAX_ORDER + 0.5, categories=["", *map(str, range(1, MAX_ORDER + 1))]),
        Axis("Per cent", 0, 104),
        aspect=1.25,
        alt=f"The copied share by order: {summary or 'not measured yet'}.",
        note=note if len(orders) == MAX_ORDER else "Each step measures more of this chart.",
        id="trade",
        interaction="click",
        title="Fluency against copying",
        span=5,
    )


def get_weight_field_names(corpus: Corpus) -> list[str]:
    """Return a unique field name for each text. They are numbered if two files have the same name."""
    if len(set(corpus.text_names)) == len(corpus.text_names):
        return list(corpus.text_names)
    return [f"{position}. {name}" for position, name in enumerate(corpus.text_names, 1)]


def build_weight_form(model: WriteModel) -> Sequence[View]:
    """Return a form with a field for each text's weight; for a single text, no view."""
    if len(model.corpus.text_names) == 1:
        return []
    fields = [
        FormField(name, f"{weight:g}")
        for name, weight in zip(get_weight_field_names(model.corpus), model.config.weights, strict=True)
    ]
    return [InputForm("weights", fields, title="The weight of each text")]


def _describe_context(corpus: Corpus, context: Sequence[int], context_text: str) -> str:
    if context_text:
        stem_note = "" if corpus.stem_ids is None else " and words of the same stems"
        return f"After “{context_text.strip() or context_text}”{stem_note}"
    return f"At the start of a {get_sentence_noun(corpus)}" if context else "With no context"
