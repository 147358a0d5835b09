"""The files that a user can download from a lab."""

import io
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.labs.base import Presenter
from glassbead.labs.scores import get_scored_model
from glassbead.tasks.base import DataTable

if TYPE_CHECKING:
    from glassbead.models.base import ExportLanguage

LANGUAGES_BY_ITEM: dict[str, ExportLanguage] = {"js": "js", "ts": "ts", "py": "py"}


def build_download(presenter: Presenter[Any], item: str, stem: str) -> tuple[str, bytes]:
    """Return the file name and content of `item`: "model", a language, "numbers" or a Download view's name."""
    if item == "numbers":
        table = presenter.task.get_data_table()
        if table is None:
            raise InputError("There are no numbers to save yet. Run more steps first.")
        return f"{stem}.csv", encode_csv(table)
    if item not in ("model", *LANGUAGES_BY_ITEM):
        content = presenter.build_download(item)
        return item, content if isinstance(content, bytes) else encode_csv(content)
    model = get_scored_model(presenter.task)
    if model is None:
        raise InputError("There is no model to download yet. Press Run first.")
    if item == "model":
        return f"{stem}.npz", model.to_bytes()
    if export := presenter.build_export(model, LANGUAGES_BY_ITEM[item]):
        return export.name, export.data
    from glassbead.export import export_model

    return f"{stem}_model.{item}", export_model(model, LANGUAGES_BY_ITEM[item]).encode(errors="replace")


def build_usage_examples(presenter: Presenter[Any], stem: str) -> dict[str, str]:
    """Return the lines that use each download of the model, by item; or nothing if there is no model yet."""
    from glassbead.export.usage import EXAMPLE_FACTORIES, format_export_usage, format_file_usage

    model = presenter.task.get_model()
    if model is None or model.kind not in EXAMPLE_FACTORIES:
        return {}
    module_name = "model" if model.kind == "images" else f"{stem}_model"  # Images downloads a zip file.
    examples = {
        item: format_export_usage(model, language, module_name)
        for item, language in LANGUAGES_BY_ITEM.items()
    }
    return examples | {"model": format_file_usage(model, f"{stem}.npz")}


def encode_csv(table: DataTable) -> bytes:
    from glassbead.views.csv_writer import write_csv

    text = io.StringIO()
    write_csv(text, table.header, table.iterate_rows())
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the byte order mark
