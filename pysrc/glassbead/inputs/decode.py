"""Detect a file's text encoding, and decode it."""

import codecs
import re

from glassbead.errors import InputError
from glassbead.inputs.file import File

WESTERN_ENCODING = "cp1252"
DETECTED_ENCODINGS = [
    *(WESTERN_ENCODING, "cp1251", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
]
MIN_CONFIDENCE = 0.04
SAMPLE_BYTES = 1 << 20
# Western text has isolated non-ASCII letters, which detectors mistake for the lead bytes of Chinese.
NON_LATIN_WORD_REGEX = re.compile(rb"[\x80-\xff]{4}")
IMAGE_SIGNATURE_REGEX = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(hei|mif1|avif)|II\*\0|MM\0\*|BM....\0\0\0\0"
)


def decode_file(file: File, encoding: str = "") -> str:
    """Return the file's text without a byte order mark. Line endings are unchanged."""
    encoding = encoding or resolve_encoding(file)
    try:
        return file.data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(
            f"There is no text encoding called {encoding!r}. Try utf-8, utf-16, cp1252 or shift_jis."
        ) from None
    except ValueError:
        raise InputError(f"{file.name} is not in the encoding {encoding}. Set another encoding.") from None


def resolve_encoding(file: File, requested_encoding: str = "") -> str:
    """Return an encoding that decodes the whole file: `requested_encoding` if set, or a detected one."""
    if IMAGE_SIGNATURE_REGEX.match(file.data):
        raise InputError(f"{file.name} is an image, not text or a table. The Images lab takes photos.")
    if requested_encoding:
        decode_file(file, requested_encoding)
        return requested_encoding
    encoding = _detect_encoding(file.data)
    prefix = file.data[:4004].decode(encoding, "ignore")[:1000] if encoding else ""
    if not encoding or 3 * prefix.count("\0") > len(prefix):
        raise InputError(
            f"{file.name} is not text in a recognised encoding. "
            "If it is text, set its encoding, or save it as UTF-8."
        )
    return encoding


def requires_detector(data: bytes) -> bool:
    """Return whether decoding `data` can import chardet, which the page downloads only on demand."""
    is_binary = b"\0" in data[:4096] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not (is_binary or _can_decode(data, "utf-8")) and bool(
        NON_LATIN_WORD_REGEX.search(data, 0, SAMPLE_BYTES)
    )


def _detect_encoding(data: bytes) -> str | None:
    if _can_decode(data, "utf-8"):
        return "utf-8"
    encoding = WESTERN_ENCODING
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif requires_detector(data):
        import chardet

        # ASCII cells, such as numbers, would dilute the confidence.
        cells = re.split(rb"[\n,;\t]", data[:SAMPLE_BYTES])[: -1 if len(data) > SAMPLE_BYTES else None]
        sample = b"\n".join(cell for cell in cells if not cell.isascii()) or data
        result = chardet.detect(sample, include_encodings=DETECTED_ENCODINGS, compat_names=False)
        if result["encoding"] and result["confidence"] >= MIN_CONFIDENCE:
            encoding = result["encoding"]
    return encoding if _can_decode(data, encoding) else None


def _can_decode(data: bytes, encoding: str) -> bool:
    """Validate `data` in chunks, so that the whole text is never in memory."""
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for start in range(0, len(data), 1 << 16):
            decoder.decode(data[start : start + (1 << 16)])
        decoder.decode(b"", final=True)
    except UnicodeError:
        return False
    return True
