"""The result of Images, in words."""

from glassbead.formatting import format_count, format_list, format_percent
from glassbead.tasks.images.task import ImageTask
from glassbead.views import Metric, MetricRow, Paragraph, TableView, View

MAX_SKIPPED_ROWS = 200


def build_result_views(task: ImageTask) -> list[View]:
    if not task.plan:
        return [Paragraph("Add images to two or more classes. About ten each is a good start.")]
    if not task.has_model():
        return [Paragraph(f"The model has not yet learnt from these {len(task.collection):,} images.")]
    result = task.compute_summary()
    subject = format_count(result["rows"], "made-up drawing" if task.collection.is_example else "image")
    summary = f"The model learnt {len(result['classes'])} classes from {subject}."
    views: list[View]
    if result["accuracy"] is None:
        views = [Paragraph(f"{summary} It is ready to use, but has no score yet.")]
    else:
        accuracy, baseline = format_percent(result["accuracy"]), format_percent(result["baseline"])
        metrics = [
            Metric("Accuracy", accuracy, f"on {format_count(result['tested'], 'held-out image')}"),
            Metric("Baseline", baseline, "always naming the commonest class"),
        ]
        views = [Paragraph(f"{summary} It names {accuracy} of held-out ones correctly."), MetricRow(metrics)]
        if result["accuracy"] <= result["baseline"]:
            text = (
                "That is no better than the baseline: the classes look alike to the encoder, or have too few "
                "images. Add more, with the subject filling the frame."
            )
            views.append(Paragraph(text, tone="warn"))
    if result["untested_classes"]:
        text = (
            f"Not scored: {format_list(result['untested_classes'])}. The images of each are one burst or "
            "near-duplicates, so testing on some of them would prove nothing. Add another burst or photo to each."
        )
        views.append(Paragraph(text, tone="quiet"))
    return views


def build_skipped_views(task: ImageTask) -> list[View]:
    skipped_files = task.collection.skipped_files
    if not skipped_files:
        return []
    title = f"Skipped {format_count(len(skipped_files), 'file')}"
    note = f"These are the first {MAX_SKIPPED_ROWS}." if len(skipped_files) > MAX_SKIPPED_ROWS else ""
    return [TableView(["file", "reason"], skipped_files[:MAX_SKIPPED_ROWS], note, title=title)]


def build_suspect_table(task: ImageTask) -> list[View]:
    collection = task.collection
    rows = [
        [collection.paths[row], collection.class_names[collection.labels[row]], prediction]
        for row, prediction in task.find_suspect_rows()
    ]
    return (
        [TableView(["file", "class", "looks like"], rows, title="Likeliest to be mislabelled")]
        if rows
        else []
    )
