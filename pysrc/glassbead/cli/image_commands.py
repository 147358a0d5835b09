"""`predict`, for an Images model."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from glassbead.api.files import read_file
from glassbead.cli.flags import format_error
from glassbead.cli.output import get_utf8_stdout, print_json
from glassbead.errors import InputError
from glassbead.inputs.images import ImageFile, UnreadableImageError, list_image_files
from glassbead.models.images import ImageModel
from glassbead.views.csv_writer import write_csv


def print_predictions(model: ImageModel, paths: Sequence[str], as_json: bool, raw: bool) -> None:
    """Print a row for each image. A file that cannot be read is named on standard error, and skipped."""
    with ExitStack() as stack:
        files = []
        for path in paths:
            source = Path(path) if path != "-" and Path(path).exists() else read_file(path).data
            files += list_image_files(source, path, stack)
        rows = list(_predict_files(model, files))
    if not rows:
        raise InputError(f"No image could be read in {', '.join(paths)}. Give JPEG, PNG, WebP or GIF files.")
    header = ["file", "prediction", *(f"probability of {name}" for name in model.classes), "none of these"]
    if as_json:
        print_json(dict(zip(header, map(list, zip(*rows, strict=True)), strict=True)))
    else:
        write_csv(get_utf8_stdout(), header, rows, raw=raw)


def _predict_files(model: ImageModel, files: Sequence[ImageFile]) -> Iterator[list[Any]]:
    for file in files:
        try:
            result = model.classify_embedding(model.embed_file(file))
        except UnreadableImageError as error:
            print(format_error(InputError(f"Skipped {file.path}: {error}.")), file=sys.stderr)
            continue
        yield [file.path, result["prediction"], *result["probabilities"].values(), result["is_unfamiliar"]]
