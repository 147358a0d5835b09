"""Writes an export to a file or a directory, for the command and Python."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from glassbead.errors import InputError
from glassbead.export import LANGUAGES, export_model
from glassbead.export.renderer import SIGNATURE
from glassbead.models.base import ExportLanguage, Model
from glassbead.serialization import output_files

LANGUAGES_BY_SUFFIX = {".js": "js", ".mjs": "js", ".ts": "ts", ".mts": "ts", ".py": "py"}
#: By language: the end of an export's header.
HEADER_ENDINGS = {"js": f" * {SIGNATURE}\n */", "ts": f" * {SIGNATURE}\n */", "py": f'{SIGNATURE}\n"""'}
LEADING_COMMENT = re.compile(r'/\*\*.*?\*/|""".*?"""', re.DOTALL)
MAX_HEADER_LENGTH = 10_000_000


def write_export(
    model: Model, language: Any, path: str, force: bool, protected_paths: Mapping[str, str]
) -> list[str]:
    """Write an export to `path`, and return the paths of its files. `protected_paths` are by description."""
    if language not in (*LANGUAGES, "onnx"):
        raise InputError(f"language must be one of {', '.join(LANGUAGES)} or onnx; got {language!r}.")
    if language == "onnx" and model.kind != "images":
        raise InputError("Only an Images model exports to ONNX. Export this one to js, ts or py.")
    suffix_language = LANGUAGES_BY_SUFFIX.get(Path(path).suffix.lower())
    if suffix_language not in (None, language):
        raise InputError(
            f"The output {path} does not match the language {language}. Export to {suffix_language}, or rename it."
        )
    if model.kind == "images" and not suffix_language:
        languages: list[ExportLanguage] = ["js", "py"] if language == "onnx" else [language]
        return _write_image_files(model, languages, path, protected_paths, force)
    output_files.check_writable(path)
    output_files.check_distinct(path, protected_paths)
    if not force and output_files.has_content(path):
        output_files.check_replaceable(path, _is_export(path, language), "an export")
    output_files.write_file(path, export_model(model, language).encode(errors="replace"))
    return [path]


def _write_image_files(
    model: Any,
    languages: Sequence[ExportLanguage],
    output: str,
    protected_paths: Mapping[str, str],
    force: bool,
) -> list[str]:
    """Write a directory; or, by the extension of `output`, a zip file or only the graph. Return the paths."""
    from glassbead.export.images import README_TITLE, build_files, pack_files

    target = Path(output)
    files = build_files(model, languages)
    suffix = target.suffix.lower()
    if suffix in (".onnx", ".zip"):
        contents = {target: files["model.onnx"] if suffix == ".onnx" else pack_files(files)}
        signature = b"min_familiarity" if suffix == ".onnx" else README_TITLE.encode()
        signed_path = target
    else:
        contents = {target / name: content for name, content in files.items()}
        signature, signed_path = README_TITLE.encode(), target / "README.txt"
        try:
            target.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot create the directory {target}: {error.strerror}. Choose another path."
            ) from error
    is_earlier_export = output_files.has_content(signed_path) and signature in signed_path.read_bytes()
    for path, content in contents.items():
        output_files.check_writable(path)
        output_files.check_distinct(path, protected_paths)
        if output_files.has_content(path) and not force:
            # The page is meant to be edited, so an edited one is the user's.
            is_edited_page = path.name == "index.html" and path.read_bytes() != content
            output_files.check_replaceable(
                path, is_earlier_export and not is_edited_page, "an unedited export"
            )
    for path, content in contents.items():
        output_files.write_file(path, content)
    return [str(path) for path in contents]


def _is_export(path: str, language: str) -> bool:
    with open(path, encoding="utf-8", errors="replace") as stream:
        header = LEADING_COMMENT.match(stream.read(MAX_HEADER_LENGTH))
    return bool(header and header[0].endswith(HEADER_ENDINGS[language]))
