"""Find the columns that an xlsx sheet shows as percentages. calamine does not report number formats."""

import io
import re
import zipfile

BUILT_IN_PERCENT_FORMATS = {"9", "10"}
XML_ENTITIES = {"&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
MAX_SCANNED_BYTES = 1 << 20  # of a sheet's XML


def find_percent_columns(data: bytes, sheet_name: str) -> frozenset[int]:
    """Return the indices of the columns in which most numbers have a percent format; none if not xlsx."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            percent_styles = _find_percent_styles(archive.read("xl/styles.xml").decode(errors="replace"))
            if not percent_styles:
                return frozenset()
            with archive.open(_find_sheet_path(archive, sheet_name)) as stream:
                sheet_xml = stream.read(MAX_SCANNED_BYTES).decode(errors="replace")
    except KeyError, zipfile.BadZipFile:
        return frozenset()
    votes: dict[int, int] = {}
    for tag in re.findall(r"<(?:\w+:)?c ([^<>]*[^<>/])>", sheet_xml):
        cell = _parse_attributes(tag)
        if cell.get("t", "n") == "n":
            letters = cell.get("r", "").rstrip("0123456789")[:3]
            column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1
            votes[column] = votes.get(column, 0) + (1 if cell.get("s", "0") in percent_styles else -1)
    return frozenset(column for column, vote in votes.items() if vote > 0)


def _find_percent_styles(styles_xml: str) -> set[str]:
    format_ids = BUILT_IN_PERCENT_FORMATS | {
        number_format.get("numFmtId")
        for number_format in _find_elements(styles_xml, "numFmt")
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format.get("formatCode", ""))  # not a literal %
    }
    cell_styles = _find_elements(styles_xml.partition("cellXfs")[2].partition("cellXfs")[0], "xf")
    return {str(index) for index, style in enumerate(cell_styles) if style.get("numFmtId") in format_ids}


def _find_sheet_path(archive: zipfile.ZipFile, sheet_name: str) -> str:
    sheets = _find_elements(archive.read("xl/workbook.xml").decode(errors="replace"), "sheet")
    links = _find_elements(
        archive.read("xl/_rels/workbook.xml.rels").decode(errors="replace"), "Relationship"
    )
    link_id = {sheet["name"]: sheet["id"] for sheet in sheets}[sheet_name]
    target = {link["Id"]: link["Target"] for link in links}[link_id]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _find_elements(xml: str, tag_name: str) -> list[dict[str, str]]:
    """Return the attributes of each element called `tag_name`, in any namespace."""
    return [_parse_attributes(tag) for tag in re.findall(rf"<(?:\w+:)?{tag_name}\b([^<>]*)>", xml)]


def _parse_attributes(tag: str) -> dict[str, str]:
    return {
        name: re.sub(r"&\w+;", lambda entity: XML_ENTITIES.get(entity[0], entity[0]), value)
        for name, value in re.findall(r'\b(\w+)="([^"]*)"', tag)
    }
