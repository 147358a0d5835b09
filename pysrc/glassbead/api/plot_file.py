"""The SVG file that `--plot` and `Result.plot` write."""

from collections.abc import Sequence
from pathlib import Path

from glassbead.errors import InputError
from glassbead.serialization import output_files
from glassbead.serialization.output_files import FilePath
from glassbead.views import View
from glassbead.views.svg import SVG_PREFIX, render_svg

UNSUPPORTED_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".eps")


def check_plot_path(path: FilePath, force: bool) -> None:
    """Raise InputError if `path` names another format, or a file that is not an earlier plot."""
    if Path(path).suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise InputError(f"Charts are saved as SVG; got {path}. Use {Path(path).with_suffix('.svg')}.")
    output_files.check_writable(path)
    if not force and output_files.has_content(path):
        with open(path, "rb") as stream:
            is_plot = stream.read(len(SVG_PREFIX)) == SVG_PREFIX.encode()
        output_files.check_replaceable(path, is_plot, "a plot")


def encode_plot(charts: Sequence[View]) -> bytes:
    if not (svg := render_svg(charts)):
        raise InputError("This run made no chart, so none was saved.")
    return svg.encode()
