"""Decoding images, and deriving classes from paths."""

from contextlib import ExitStack

import numpy as np
import pytest

from glassbead.inputs.images import (
    ImageFile,
    UnreadableImageError,
    decode_image,
    derive_class_names,
    list_image_files,
)

Image = pytest.importorskip("PIL.Image")
pytestmark = pytest.mark.native

#: White, with a grey top left quarter.
EXPECTED = np.full((56, 56), 255, np.uint8)
EXPECTED[:28, :28] = 100


def create_exif(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize(
    ("create_image", "image_format", "options"),
    [
        (lambda: Image.fromarray(EXPECTED), "JPEG", {}),
        (lambda: Image.fromarray(EXPECTED).convert("CMYK"), "JPEG", {}),
        (lambda: Image.fromarray(np.rot90(EXPECTED)), "JPEG", {"exif": create_exif(6)}),
        (lambda: Image.fromarray(EXPECTED).resize((8660, 5774), Image.Resampling.NEAREST), "JPEG", {}),
        (lambda: Image.fromarray(EXPECTED.astype(np.uint16) * 257), "PNG", {}),
        (lambda: Image.fromarray(np.dstack([0 * EXPECTED, 255 - EXPECTED])), "PNG", {}),
        (lambda: Image.fromarray(EXPECTED).convert("RGB"), "WEBP", {}),
        (lambda: Image.fromarray(EXPECTED % 255), "GIF", {"transparency": 0}),
    ],
    ids=["grey", "cmyk", "rotated", "50 megapixels", "16 bits", "alpha", "webp", "transparent gif"],
)
def test_every_encoding_decodes_to_the_same_pixels(create_image, image_format, options, tmp_path):
    create_image().save(tmp_path / "image", image_format, **options)
    pixels = decode_image(ImageFile("image", tmp_path / "image"), 56)
    assert np.abs(pixels - EXPECTED[..., None].astype(int)).mean() < 2


@pytest.mark.parametrize(
    ("name", "expected_message"), [("a.HEIC", "HEIC"), ("a.jpg", "damaged"), ("a.txt", "not a JPEG")]
)
def test_unreadable_file_has_a_reason(name, expected_message):
    with pytest.raises(UnreadableImageError, match=expected_message):
        decode_image(ImageFile(name, b"\xff\xd8\xff"), 56)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["p/cat/1.jpg", "p/dog/2020/1.jpg", "p/1.jpg"], ["cat", "dog", ""]),
        (["a.zip/p/cat/1.jpg", "a.zip/p/dog/1.jpg", "a.zip/notes.txt"], ["cat", "dog", ""]),
        (["p/train/cat/1.jpg", "p/test/cat/1.jpg", "p/train/1.jpg"], ["cat", "cat", "train"]),
        (["p/cat/1.jpg", "p/cat/2.jpg"], ["cat", "cat"]),
        (["cat/1.jpg", "dog/1.jpg"], ["cat", "dog"]),
        (["1.jpg", "2.jpg"], ["", ""]),
    ],
)
def test_class_is_the_first_distinct_directory(paths, expected):
    assert derive_class_names(paths) == expected


def test_listing_skips_hidden_files_and_link_cycles(tmp_path):
    (tmp_path / "cat").mkdir()
    (tmp_path / "cat/loop").symlink_to(tmp_path)
    for name in ("cat/1.jpg", "cat/._1.jpg", "Thumbs.db"):
        (tmp_path / name).touch()
    assert [file.path for file in list_image_files(tmp_path, "p", ExitStack())] == ["p/cat/1.jpg"]
