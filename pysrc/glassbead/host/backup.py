"""A backup of all saved work: a zip file of work.json, and of each file and checkpoint by index."""

import io
import json
import zipfile
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.labs import LAB_SUMMARIES

if TYPE_CHECKING:
    from glassbead.host.protocol import BackupRecord, SettingText

FORMAT_VERSION = 1
MAX_BACKUP_BYTES = 500_000_000  # bytes, uncompressed
MANIFEST_NAME = "work.json"


def pack_backup(records: Sequence[BackupRecord], blobs: Sequence[bytes]) -> bytes:
    """Return a backup. In `records`, each checkpoint and each file's "id" is an index into `blobs`."""
    total_bytes = sum(map(len, blobs))
    if total_bytes > MAX_BACKUP_BYTES:
        raise InputError(
            f"Your work is {total_bytes // 10**6} MB, over the limit of {MAX_BACKUP_BYTES // 10**6} MB for one file. "
            "Delete some first."
        )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST_NAME, json.dumps({"format": FORMAT_VERSION, "work": records}, indent=1))
        for index, blob in enumerate(blobs):
            archive.writestr(f"files/{index}", blob)
    return buffer.getvalue()


def unpack_backup(data: bytes) -> tuple[list[BackupRecord], list[bytes]]:
    """Return the records and blobs of a backup, after validating all of them."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            total_bytes = sum(member.file_size for member in members)
            if total_bytes > MAX_BACKUP_BYTES:
                raise InputError(
                    f"This file unpacks to {total_bytes // 10**6} MB, "
                    f"more than the limit of {MAX_BACKUP_BYTES // 10**6} MB."
                )
            manifest = json.loads(archive.read(MANIFEST_NAME))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"This file was saved by a newer glassbead, in format {manifest['format']}. "
                    "Update glassbead to restore it."
                )
            blobs = [archive.read(f"files/{index}") for index in range(len(members) - 1)]
        return [_validate_record(record, len(blobs)) for record in manifest["work"]], blobs
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and json each raise their own exception types
        raise InputError(
            "This file is damaged, or is not saved work from glassbead. Nothing was changed."
        ) from error


def _validate_record(record: dict[str, Any], blob_count: int) -> BackupRecord:
    """Return the known keys of `record`, converted to their types. Raise if one is missing or invalid."""

    def validate_index(index: Any) -> int:
        return range(blob_count).index(index)

    def convert_setting(value: Any) -> SettingText:
        return [str(item) for item in value] if isinstance(value, list) else str(value)

    if record["lab"] not in LAB_SUMMARIES:
        raise ValueError(f"lab must be one of {', '.join(LAB_SUMMARIES)}; got {record['lab']!r}")
    return {
        "id": str(record["id"]),
        "lab": record["lab"],
        "time": int(record["time"]),
        "changes": {name: convert_setting(value) for name, value in record["changes"].items()},
        "files": [
            {"slot": str(file["slot"]), "name": str(file["name"]), "id": validate_index(file["id"])}
            for file in record["files"]
        ],
        "checkpoint": None if record["checkpoint"] is None else validate_index(record["checkpoint"]),
        "steps": int(record["steps"]),
        "done": bool(record["done"]),
        "query": str(record["query"]),
    }
