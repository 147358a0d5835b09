"""Renders galleries and the capture panel as HTML."""

from shell.components.markup import escape_html, render_tag, sanitise_identifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CAPTURE_HTML = """
<div class="row" role="group" aria-label="Image source">
<button type="button" data-source="camera" aria-pressed="false">Camera</button>
<button type="button" data-source="pad" aria-pressed="false">Draw</button>
<label class="button picker"><input type="file" class="unseen" data-slot="file" webkitdirectory>Open a folder</label>
</div>
<div class="import row" hidden><progress aria-label="Embedding images"></progress><span class="note"></span>
<button type="button" data-cancel>Stop adding</button></div>
<div class="preview"></div>
<p class="note hint" role="status"></p>
<div class="row targets" role="group" aria-label="Add to a class" hidden></div>
"""


def render_gallery(view: Any) -> str:
    class_index = view["class_index"]
    title = escape_html(view["title"])
    controls = ""
    if class_index is None:
        html = render_tag("h2", title, class_="title") if title else ""
    else:
        label = "Name of class " + str(int(class_index) + 1)
        html = render_tag("input", type="text", value=view["title"], aria_label=label, autocomplete="off")
        label = "Add files to " + view["title"]
        picker = render_tag("input", type="file", multiple=True, class_="unseen", aria_label=label)
        controls = render_tag("label", picker + "Add files", class_="button picker")
    items = "".join([_render_image(*image) for image in view["items"]])
    html += render_tag("ul", items) if items else ""
    if view["note"]:
        html += render_tag("p", escape_html(view["note"]), class_="note")
    for label, action, edit_json, question in view["buttons"]:
        controls += render_tag(
            "button",
            escape_html(label),
            type="button",
            data_action=action or None,
            data_edit=edit_json or None,
            data_confirm=question or None,
        )
    html += render_tag("div", controls, class_="row") if controls else ""
    if class_index is None:
        return html
    style = "--tone:var(--" + sanitise_identifier(view["colour"]) + ")"
    return render_tag("div", html, data_class_index=int(class_index), style=style)


def _render_image(data: str, alt: str, caption: str, action: str, is_selected: bool) -> str:
    image = render_tag(
        "input",
        type="image",
        src="data:image/jpeg;base64," + data,
        alt=alt,
        title=alt,
        data_action=action,
        aria_current="true" if is_selected else None,
    )
    return render_tag("li", image + escape_html(caption))
