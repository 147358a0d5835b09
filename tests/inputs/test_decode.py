import io

import pytest

from glassbead.errors import InputError
from glassbead.inputs.decode import decode_file
from glassbead.inputs.file import File


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "é", "año", "Côte", "€€€ ±½°", "\x1b[1mé\x07\0 bell\r\n", "# coding: cp1252\nñ", "x" * 60_000 + "é"],
    ids=lambda text: ascii(text[:9]),
)
def test_detects_common_encodings(text, encoding):
    assert decode_file(File("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["℃ µ ㎡ №", "👩‍🔧✅", "漢字", "Бани", "█▓▒░" * 50], ids=ascii)
def test_valid_utf8_is_detected_as_utf8(text):
    assert decode_file(File("a.txt", text.encode())) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("город,цена\nМосква,1\nКазань,2\n", "cp1251"),
        ("город,цена\n" + "1,2\n" * 5000, "cp1251"),
        ("πόλη,τιμή\nΑθήνα,1\nΠάτρα,2\n", "cp1253"),
        ("城市,价格\n北京,1\n上海,2\n", "gbk"),
        ("城市,價格\n臺北,1\n高雄,2\n", "big5"),
        ("名前,値段\nりんご,1\nみかん,2\n", "shift_jis"),
        ("이름,가격\n사과,1\n포도,2\n", "euc_kr"),
        ("t;mass\n20°C;3 µg\n", "cp1252"),
        ("name,price\nCafé,€€€€\nO’Neil,££££\n", "cp1252"),
        ("Date;Côte-Sainte-Catherine;Brébeuf\n1;2;…………\n", "cp1252"),
    ],
    ids=lambda value: ascii(value[:9]),
)
def test_detects_legacy_encodings(text, encoding):
    assert decode_file(File("a.csv", text.encode(encoding))) == text


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_image_is_named_as_image(image_format):
    buffer = io.BytesIO()
    pytest.importorskip("PIL.Image").new("RGB", (8, 8)).save(buffer, image_format)
    with pytest.raises(InputError, match=r"is an image.*Images lab takes photos"):
        decode_file(File("a.csv", buffer.getvalue()))


def test_explicit_encoding():
    assert decode_file(File("a.txt", "Бани".encode("cp1251")), "Windows-1251") == "Бани"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"\xff\x81", "", "set its encoding"),
        ("no mark".encode("utf-16-le"), "", "set its encoding"),
        (b"\xe9", "utf-8", "not in the encoding"),
        (b"a", "klingon", "no text encoding"),
        (b"a", "zip", "no text encoding"),
    ],
)
def test_rejects_undecodable_data(data, encoding, message):
    with pytest.raises(InputError, match=message):
        decode_file(File("a.txt", data), encoding)
