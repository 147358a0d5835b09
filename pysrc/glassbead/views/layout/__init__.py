"""Encodes frames for the page: JSON with figures laid out, and only the parts that changed.

The shell stores the last frame, so the keys and type names here are a stored format.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from glassbead.formatting import format_cell
from glassbead.views import (
    BarList,
    ButtonRow,
    Chart3D,
    Code,
    CustomView,
    Download,
    Figure,
    FilePicker,
    Frame,
    Group,
    InputForm,
    MetricRow,
    Paragraph,
    Span,
    TableView,
    View,
)
from glassbead.views.layout.figures import ViewportState, lay_out_figure

MAX_FIELD_CHOICES = 200


def encode_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda item: item.tolist())


class _EncodedPart(NamedTuple):
    text: str
    view: View | None = None
    viewport_key: Any = None


class FrameEncoder:
    """Encodes successive frames as patches.

    A frame is a flat list of parts. Each has a key such as "stage.0" or, inside a group, "details.2.1".
    """

    def __init__(self) -> None:
        self.viewports = ViewportState()
        self._sent_parts: dict[str, _EncodedPart] = {}

    def clear_cache(self) -> None:
        """Make the next patch a complete frame."""
        self._sent_parts = {}

    def create_patch(self, frame: Frame) -> list[tuple[str, str]]:
        """Return every part's key and JSON. The JSON is "" if it is the same as in the previous patch."""
        parts = {
            "story": _EncodedPart(encode_json(frame.description)),
            "parts": _EncodedPart(encode_json(frame.method_summary)),
            "status": _EncodedPart(encode_json(frame.status)),
            "keys": _EncodedPart(
                encode_json([[binding.key, binding.label] for binding in frame.key_bindings])
            ),
        }
        regions = {"stage": frame.main_views, "result": frame.result_views, "details": frame.detail_views}
        for region, views in regions.items():
            for key, view in _flatten_views(region, views):
                parts[key] = self._encode_part(key, view)
        previous_parts, self._sent_parts = self._sent_parts, parts
        return [
            (key, "" if key in previous_parts and previous_parts[key].text == part.text else part.text)
            for key, part in parts.items()
        ]

    def _encode_part(self, key: str, view: View) -> _EncodedPart:
        viewport_key = self._get_viewport_key(view)
        cached = self._sent_parts.get(key)
        if cached and cached.view is view and cached.viewport_key == viewport_key:
            return cached
        if isinstance(view, Figure):
            content = {"type": "picture", **lay_out_figure(view, self.viewports)}
        else:
            content = _serialise_view(view)
        phone_span = view.phone_span or (6 if view.span <= 3 else 12)
        content |= {"title": view.title, "span": view.span, "phone_span": phone_span}
        return _EncodedPart(encode_json(content), view, viewport_key)

    def _get_viewport_key(self, view: View) -> Any:
        """Return the viewport state that the layout of `view` depends on."""
        if isinstance(view, Chart3D):
            return self.viewports.cameras.get(view.id)
        return isinstance(view, Figure) and view.id == self.viewports.dragged_figure_id != ""


def _flatten_views(prefix: str, views: Sequence[View]) -> Iterator[tuple[str, View]]:
    for index, view in enumerate(views):
        yield f"{prefix}.{index}", view
        if isinstance(view, Group):
            yield from _flatten_views(f"{prefix}.{index}", view.views)


def _serialise_view(view: View) -> dict[str, Any]:
    match view:
        case Paragraph():
            items = [view.text] if isinstance(view.text, str) else view.text
            spans = [Span(item) if isinstance(item, str) else item for item in items]
            rows = [[span.text, span.style, span.action] for span in spans]
            return {"type": "prose", "spans": rows, "tone": view.tone, "quote": view.quote}
        case MetricRow():
            metrics = [[metric.label, metric.value, metric.note, metric.tone] for metric in view.metrics]
            return {"type": "figures", "figures": metrics}
        case TableView():
            return {
                "type": "grid",
                "header": view.header,
                "rows": [[format_cell(value) for value in row] for row in view.rows],
                "numeric": view.find_numeric_columns(),
                "shades": [[round(100 * shade) if shade > 0 else 0 for shade in row] for row in view.shades],
                **_serialise_row_options(view),
            }
        case BarList():
            return {
                "type": "bars",
                "labels": view.labels,
                "texts": view.get_value_labels(),
                "shares": [round(100 * length, 1) for length in view.compute_lengths()],
                "colours": view.colours,
                "centred": view.centred,
                **_serialise_row_options(view),
            }
        case ButtonRow():
            buttons = [
                [
                    button.label,
                    button.action,
                    encode_json(dict(button.changes)) if button.changes else "",
                    button.pressed,
                ]
                for button in view.buttons
            ]
            return {"type": "buttons", "buttons": buttons}
        case InputForm():
            fields = [
                [field.name, field.value, list(field.choices)[:MAX_FIELD_CHOICES], field.hint]
                for field in view.fields
            ]
            return {"type": "entry", "id": view.id, "fields": fields, "submit": view.submit_action}
        case Group():
            return {"type": "group", "folded": view.collapsed}
        case Code():
            return {"type": "code", "text": view.text}
        case Download():
            return {"type": "download", "label": view.label, "name": view.file_name}
        case CustomView():
            return view.serialise()
        case FilePicker():
            return {"type": "opener", "slot": view.input_name}
    raise TypeError(f"a view of type {type(view).__name__} cannot be serialised")


def _serialise_row_options(view: TableView | BarList) -> dict[str, Any]:
    return {"note": view.note, "marked": list(view.highlighted_rows), "actions": list(view.actions)}
