"""Renders views as HTML. Data from a worker is untrusted: text is escaped, and numbers are converted."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from glassbead.host.protocol import FileInputDescription

    View = dict[str, Any]

LEGEND_MARKER_PATHS = {  # in a view box from -8 to 8
    "line": "M-8 0H8",
    "dash": "M-8 0h5M1 0h5",
    "square": "M-4.5-4.5h9v9h-9z",
    "triangle": "M0-5.5 5.5 4.5h-11z",
    "diamond": "M0-6 6 0 0 6-6 0z",
    "cross": "M-4-4 4 4M4-4-4 4",
    "plus": "M0-5V5M-5 0H5",
    "circle": "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
}
UNFILLED_SHAPES = ("cross", "plus")


def escape_html(text: Any) -> str:
    return str(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def sanitise_identifier(text: Any) -> str:
    """Return `text` if it is alphabetic, and so is safe as a class or colour name; otherwise ""."""
    return text if isinstance(text, str) and text.isalpha() else ""


def render_tag(tag_name: str, inner_html: str = "", **attributes: Any) -> str:
    """Return an element as HTML.

    In an attribute's name, a trailing underscore is dropped and any other is a hyphen. An attribute
    whose value is None or False is omitted.
    """
    html = "<" + tag_name
    for name, value in attributes.items():
        if value is not None and value is not False:
            value_text = "" if value is True else escape_html(value)
            html += " " + name.rstrip("_").replace("_", "-") + '="' + value_text + '"'
    return html + ">" + ("" if tag_name == "input" else inner_html + "</" + tag_name + ">")


def render_view(view: View) -> str:
    title = render_tag("h2", escape_html(view["title"]), class_="title") if view["title"] else ""
    return title + VIEW_RENDERERS[view["type"]](view)


def get_marker_path(shape: str) -> str:
    return LEGEND_MARKER_PATHS.get(shape, LEGEND_MARKER_PATHS["circle"])


def render_legend(entries: list[Any]) -> str:
    html = ""
    for label, colour, shape, fill_style in entries:
        marker = render_tag(
            "svg",
            render_tag("path", d=get_marker_path(shape)),
            viewBox="-8 -8 16 16",
            class_="hollow" if shape in UNFILLED_SHAPES else sanitise_identifier(fill_style),
            style="color:var(--" + sanitise_identifier(colour) + ")",
            aria_hidden="true",
        )
        html += render_tag("li", marker + escape_html(label))
    return html


def render_file_picker(file_input: FileInputDescription, label: str) -> str:
    """Return a file input that is styled as a button."""
    input_html = render_tag(
        "input", type="file", data_slot=file_input["name"], multiple=file_input["multiple"], class_="unseen"
    )
    return render_tag("label", input_html + escape_html(label), class_="button picker")


def render_buttons(view: View) -> str:
    html = ""
    for label, action, changes_json, is_pressed in view["buttons"]:
        html += render_tag(
            "button",
            escape_html(label),
            type="button",
            data_action=action or None,
            data_changes=changes_json or None,
            aria_pressed=None if is_pressed is None else "true" if is_pressed else "false",
        )
    return render_tag("div", html, class_="row")


def _render_note(view: View) -> str:
    return render_tag("p", escape_html(view["note"]), class_="note") if view["note"] else ""


def _render_paragraph(view: View) -> str:
    html = ""
    for text, style, action in view["spans"]:
        content = escape_html(text)
        if style == "link":
            lab_name = sanitise_identifier(action)
            html += render_tag("a", content, href="#/" + lab_name, data_target_lab=lab_name)
        elif action:  # A button element would not wrap with the surrounding text.
            class_name = sanitise_identifier(style)
            html += render_tag(
                "span", content, class_=class_name, role="button", tabindex=0, data_action=action
            )
        elif style:
            tag_name = style if style in ("strong", "code", "mark") else "span"
            html += render_tag(tag_name, content, class_=sanitise_identifier(style))
        else:
            html += content
    return render_tag(
        "p", html, class_=sanitise_identifier(view["tone"]) + (" quote" if view["quote"] else "")
    )


def _render_metrics(view: View) -> str:
    html = ""
    for label, value, note, tone in view["figures"]:
        label_html = render_tag("dt", escape_html(label))
        value_html = render_tag("dd", escape_html(value), class_="value " + sanitise_identifier(tone))
        note_html = render_tag("dd", escape_html(note), class_="note") if note else ""
        html += render_tag("div", label_html + " " + value_html + " " + note_html)
    return render_tag("dl", html)


def _render_row(view: View, row_index: int, cells: list[str], opening_tags: list[str]) -> str:
    action = view["actions"][row_index] if row_index < len(view["actions"]) else ""
    is_marked = row_index in view["marked"]
    if action and cells:
        cells[0] = render_tag(
            "button", cells[0] or "–", type="button", aria_current="true" if is_marked else None
        )
    html = "".join([opening_tags[index] + cells[index] + "</td>" for index in range(len(cells))])
    class_name = "marked" if is_marked else None
    return render_tag("tr", html, class_=class_name, data_action=action or None, data_point=bool(action))


def _render_table(view: View) -> str:
    header_html = ""
    for index, name in enumerate(view["header"]):
        class_name = "number" if view["numeric"][index] else None
        header_html += render_tag("th" if name else "td", escape_html(name), class_=class_name)
    unshaded_tags = ['<td class="number">' if is_numeric else "<td>" for is_numeric in view["numeric"]]
    body_html = ""
    for row_index, row in enumerate(view["rows"]):
        opening_tags = unshaded_tags
        if row_index < len(view["shades"]):
            shades = view["shades"][row_index]
            shades = [0] * (len(row) - len(shades)) + shades
            opening_tags = [
                opening_tag[:-1] + ' style="--shade:' + str(int(shades[index])) + '%">'
                for index, opening_tag in enumerate(unshaded_tags)
            ]
        body_html += _render_row(view, row_index, [escape_html(cell) for cell in row], opening_tags)
    header_html = render_tag("thead", render_tag("tr", header_html))
    table = render_tag("table", header_html + render_tag("tbody", body_html))
    label = view["title"] or "Table"
    return render_tag(
        "div", table, class_="scroll", tabindex=0, role="group", aria_label=label
    ) + _render_note(view)


def _render_bars(view: View) -> str:
    percentages = [float(percentage) for percentage in view["shares"]]
    negative_extent = 100 if view["centred"] else -min(percentages + [0])  # noqa: RUF005
    positive_extent = max(0, *percentages) if negative_extent and not view["centred"] else 100
    scale = 100 / (negative_extent + positive_extent)
    opening_tags = ["<td>", '<td class="track">', '<td class="number">']
    body_html = ""
    for index, percentage in enumerate(percentages):
        if index < len(view["colours"]):
            colour = sanitise_identifier(view["colours"][index])
        else:
            colour = "orange" if percentage < 0 else "blue"
        left = (negative_extent + min(percentage, 0)) * scale
        width = abs(percentage) * scale
        bar = f'<i style="margin-left:{left:.1f}%;width:{width:.1f}%;background:var(--{colour})"></i>'
        cells = [escape_html(view["labels"][index]), bar, escape_html(view["texts"][index])]
        body_html += _render_row(view, index, cells, opening_tags)
    return render_tag("table", render_tag("tbody", body_html), role="presentation") + _render_note(view)


def _render_code(view: View) -> str:
    return render_tag("pre", escape_html(view["text"]), tabindex=0)


def _render_input_form(view: View) -> str:
    html = ""
    for index, (name, value, choices, hint) in enumerate(view["fields"]):
        datalist_id = "choices-" + view["id"] + str(index) if choices else None
        input_html = render_tag(
            "input", name=name, value=value, placeholder=hint or None, list=datalist_id, autocomplete="off"
        )
        label_html = render_tag("span", escape_html(name))
        html += render_tag("label", label_html + input_html, class_="wide" if hint == "text" else None)
        if choices:
            options_html = "".join([render_tag("option", value=choice) for choice in choices])
            html += render_tag("datalist", options_html, id=datalist_id)
    return render_tag(
        "div", html, class_="fields", data_entry=view["id"], data_submit=view.get("submit") or None
    )


def _render_download(view: View) -> str:
    return render_tag("button", escape_html(view["label"]), type="button", data_take=view["name"])


VIEW_RENDERERS = {
    "prose": _render_paragraph,
    "figures": _render_metrics,
    "grid": _render_table,
    "bars": _render_bars,
    "code": _render_code,
    "buttons": render_buttons,
    "entry": _render_input_form,
    "download": _render_download,
}
