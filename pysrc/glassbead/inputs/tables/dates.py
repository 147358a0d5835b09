"""Parse dates and times into days since 1970-01-01 in UTC."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.inputs.tables.cells import CellPatterns, DigitMatrix

if TYPE_CHECKING:
    from numpy.typing import NDArray

# English, German, French, Spanish, Italian, Portuguese and Dutch. A prefix of three or more letters matches.
MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
YEAR_REGEX = r"(?P<year>\d{4}|\d\d)"
MONTH_NAME_REGEX = r"(?P<month_name>[^\W\d]{3,10})\.?"
DAY_REGEX = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
# The groups `first` and `second` are the day and the month, in an order that the pattern does not determine.
DATE_REGEXES = (
    r"(?P<year>\d{4})(?P<separator>[-/.]) ?(?P<month>\d\d?)(?P=separator) ?(?P<day>\d\d?)",
    rf"(?P<first>\d\d?)(?P<separator>[-/])(?P<second>\d\d?)(?P=separator){YEAR_REGEX}",
    r"(?P<first>\d\d?)(?P<separator>\.) ?(?P<second>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<first>\d\d)(?P<separator>\.)(?P<second>\d\d)\.(?P<year>\d\d)",
    rf"{DAY_REGEX}(?: de |[-/ ]?){MONTH_NAME_REGEX}(?: de |,? |[-/]?){YEAR_REGEX}",
    rf"{MONTH_NAME_REGEX}[-/ ]{DAY_REGEX}(?:, ?|[-/ ]){YEAR_REGEX}",
    rf"(?P<year>\d{{4}})[-/ ]{MONTH_NAME_REGEX}(?:[-/ ]{DAY_REGEX})?",
    rf"{MONTH_NAME_REGEX}[-/ ](?P<year>\d{{4}})",
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    r"(?P<month>\d\d)/(?P<year>\d{4})",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
)
WEEKDAY_REGEX = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
#: Hours ahead of UTC. Of the abbreviations with several meanings, CST is US Central and IST is India.
ZONE_OFFSETS = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "mez": 1,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "msk": 3,
    "wat": 1,
    "sast": 2,
    "eat": 3,
    "ist": 5.5,
    "hkt": 8,
    "sgt": 8,
    "jst": 9,
    "kst": 9,
    "awst": 8,
    "acst": 9.5,
    "acdt": 10.5,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "brt": -3,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "akst": -9,
    "akdt": -8,
    "hst": -10,
}
TIME_REGEX = (
    r"(?:t|,? +| at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:[.,](?P<fraction>\d{1,12}))?)?"
    rf"(?: ?(?P<meridiem>[ap])\.?m\.?)? ?(?P<zone_name>{'|'.join(ZONE_OFFSETS)})?"
    r"(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d))?)?$"
)
EPOCH_SERIAL_NUMBER = 25569  # the spreadsheet serial number of 1970-01-01
TWO_DIGIT_YEAR_PIVOT = 69  # as in POSIX, 69 to 99 are in the 1900s
SECONDS_PER_DAY = 86_400


class DateFormat(NamedTuple):
    """How to parse the dates of one pattern: each numeric field's digit span, and each other field's text."""

    digit_spans: dict[str, tuple[int, int]]
    text_fields: dict[str, str]

    @property
    def depends_on_order(self) -> bool:
        """Whether either the day or the month could come first."""
        return "first" in self.digit_spans


@lru_cache(4096)
def infer_date_format(pattern: str) -> DateFormat | None:
    """Return a pattern's date format, or None if it cannot be a date."""
    if len(pattern) > 64 or pattern.count("9") + pattern.count("0") < 3:
        return None
    pattern = re.sub(f"^{WEEKDAY_REGEX}", "", " ".join(pattern.lower().split()))
    time_match = re.search(TIME_REGEX, pattern) if ":" in pattern else None
    date_pattern = pattern[: time_match.start()] if time_match else pattern
    date_match = next(filter(None, (re.fullmatch(regex, date_pattern) for regex in DATE_REGEXES)), None)
    if date_match is None:
        return None
    digit_spans, text_fields = {}, {}
    for match in filter(None, (date_match, time_match)):
        for field, text in match.groupdict().items():
            if text and text.isdecimal():
                if text.strip("09"):  # non-ASCII digits
                    return None
                start = sum(map(pattern[: match.start(field)].count, "09"))
                digit_spans[field] = start, start + len(text)
            elif text:
                text_fields[field] = text
    if "month_name" in text_fields and not _parse_month(text_fields["month_name"]):
        return None
    return DateFormat(digit_spans, text_fields)


def parse_dates(
    patterns: CellPatterns, formats: list[DateFormat | None], day_first: bool
) -> NDArray[np.float64]:
    """Return each cell's days since 1970 in UTC, or NaN if it is not a valid date."""
    values = np.full(len(patterns.cells), np.nan)
    for date_format, rows, digits in patterns.iter_digits(formats):
        values[rows] = _compute_days(digits, date_format, day_first)
    return values


def convert_numbers_to_dates(numbers: NDArray[np.float64], serial_offset: int = 0) -> NDArray[np.float64]:
    """Convert YYYYMMDD (20240131) and spreadsheet serial numbers (45322) to days. Other numbers are NaN."""
    is_yyyymmdd = (numbers >= 18000101) & (numbers <= 21991231) & (numbers % 1 == 0)
    yyyymmdd = np.where(is_yyyymmdd, numbers, 19700000)
    days, is_valid = _count_epoch_days(yyyymmdd // 10000, yyyymmdd // 100 % 100, yyyymmdd % 100)
    is_serial_number = (numbers >= 10_000) & (numbers < 80_000)  # 1927 to 2119
    serial_days = numbers + serial_offset - EPOCH_SERIAL_NUMBER
    return np.where(is_valid, days, np.where(is_serial_number, serial_days, np.nan))


def _count_epoch_days(year: Any, month: Any, day: Any) -> tuple[Any, Any]:
    """Return days since 1970, and a mask of the valid calendar dates."""
    epoch_months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    min_month = epoch_months.min(initial=0)
    month_range = np.arange(min_month, epoch_months.max(initial=0) + 2)
    month_starts = month_range.view("M8[M]").astype("M8[D]").view(np.int64)
    indices = (epoch_months - min_month).astype(np.intp)
    days = month_starts[indices] + (day - 1.0)
    return days, (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (days < month_starts[indices + 1])


def _compute_days(digits: DigitMatrix, date_format: DateFormat, day_first: bool) -> NDArray[np.float64]:
    digit_spans, text_fields = date_format

    def parse_field(field: str, default: int = 0) -> Any:
        return digits.parse_integers(*digit_spans[field]) if field in digit_spans else default

    def count_digits(field: str) -> int:
        start, end = digit_spans.get(field, (0, 0))
        return end - start

    year = parse_field("year")
    if count_digits("year") == 2:
        year += np.where(year >= TWO_DIGIT_YEAR_PIVOT, 1900, 2000)
    if date_format.depends_on_order:
        first, second = parse_field("first"), parse_field("second")
        day, month = (first, second) if day_first else (second, first)
    else:
        day = parse_field("day", 1)
        month = parse_field("month", _parse_month(text_fields.get("month_name", "")))
    days, is_valid = _count_epoch_days(year, month, day)
    if "hour" in digit_spans:
        hour, minute, second = parse_field("hour"), parse_field("minute"), parse_field("seconds")
        meridiem = text_fields.get("meridiem")
        is_valid &= (hour <= (12 if meridiem else 24)) & (minute < 60) & (second <= 60)
        if meridiem:
            hour = hour % 12 + 12 * (meridiem == "p")
        zone_sign = -1 if text_fields.get("zone_sign") == "-" else 1
        offset_minutes = (parse_field("zone_hour") * 60 + parse_field("zone_minute")) * zone_sign
        if "zone_hour" not in digit_spans:
            offset_minutes = ZONE_OFFSETS[text_fields.get("zone_name", "utc")] * 60
        seconds = days * SECONDS_PER_DAY + (hour * 60 + minute - offset_minutes) * 60 + second
        days = (seconds + parse_field("fraction") / 10 ** count_digits("fraction")) / SECONDS_PER_DAY
    values: NDArray[np.float64] = np.where(is_valid, days, np.nan)
    return values


@cache
def _build_month_prefix_map() -> dict[str, int]:
    months_by_prefix: dict[str, int] = {}
    for month, names in enumerate(MONTH_NAMES, 1):
        for prefix in {name[:end] for name in names.split() for end in range(3, len(name) + 1)}:
            months_by_prefix[prefix] = 0 if prefix in months_by_prefix else month
    return months_by_prefix


def _parse_month(name: str) -> int:
    """Return 1 to 12, or 0 if `name` is unknown or ambiguous."""
    return _build_month_prefix_map().get(name, 0) if name else 0
