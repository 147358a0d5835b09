"""Parse locale-formatted numbers into correctly rounded floats."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.inputs.tables.cells import MAX_EXACT_DIGITS, POWERS_OF_TEN, CellPatterns, DigitMatrix

if TYPE_CHECKING:
    from numpy.typing import NDArray

    FloatArray = NDArray[np.float64]

CURRENCY_REGEX = (
    r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₴₦₱¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč"
)
UNIT_REGEX = (
    r"[%‰円元]|°[CF]?|[kmµ]g|[kcmµ]m|[ck]?m[²³]|m[lLs]|lbs?|oz|ft|min|km/h|mph|kWh?|[KMG]B|(?<= )[ghlLmsVW]"
)
NUMBER_REGEX = re.compile(
    rf"(?P<leading_sign>[-+(]?) ?(?P<prefix>{CURRENCY_REGEX})? ?(?P<inner_sign>[-+(]?)"
    r"(?P<mantissa>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?:[eE](?P<exponent>[-+]?[0-9]{1,4}))?"
    rf" ?(?P<suffix>{CURRENCY_REGEX}|{UNIT_REGEX})?(?P<trailing_sign>[-)]?)"
)
INTEGER_PART_REGEX = re.compile(
    r"[0-9]*|9[0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*|99?(?:,[0-9]{2})+,[0-9]{3}"
)
UNIT_SYNONYMS = {
    "USD": "$",
    "US$": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "円": "¥",
    "INR": "₹",
    "kr.": "kr",
    "lbs": "lb",
    "L": "l",
    "mL": "ml",
}
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
MAX_NUMBER_LENGTH = 1100  # enough for the exact decimal expansion of any float64


class NumberFormat(NamedTuple):
    """How to parse the numbers of one pattern.

    `fraction_digits` maps each decimal mark that is valid for the pattern to the digit count after it.
    """

    sign: int
    mantissa_digits: int
    fraction_digits: dict[str, int]
    exponent_sign: int
    exponent_digits: int
    unit: str

    @property
    def is_ambiguous(self) -> bool:
        """Whether the value depends on the decimal mark."""
        return len(set(self.fraction_digits.values())) > 1

    def get_fraction_digits(self, decimal_mark: str) -> int:
        return self.fraction_digits.get(decimal_mark, max(self.fraction_digits.values()))


@lru_cache(4096)
def infer_number_format(pattern: str, has_numeric_prefix: bool = False) -> NumberFormat | None:
    """Return a pattern's number format, or None. `has_numeric_prefix` forces a decimal point."""
    match = NUMBER_REGEX.fullmatch(pattern) if len(pattern) <= MAX_NUMBER_LENGTH else None
    if match is None:
        return None
    leading_sign, prefix, inner_sign, mantissa, exponent, suffix, trailing_sign = match.groups("")
    fraction_digits = {}
    for decimal_mark in ".,":
        integer_part, _, fraction = mantissa.partition(decimal_mark)
        is_grouped_with_exponent = exponent and integer_part.strip("09")
        if INTEGER_PART_REGEX.fullmatch(integer_part) and not (
            fraction.strip("09") or is_grouped_with_exponent
        ):
            fraction_digits[decimal_mark] = len(fraction)
    sign = leading_sign + inner_sign + trailing_sign
    if not fraction_digits or sign not in SIGNS or (prefix and suffix):
        return None
    if has_numeric_prefix:
        fraction_digits = dict.fromkeys(".,", fraction_digits["."])
    return NumberFormat(
        sign=SIGNS[sign],
        mantissa_digits=mantissa.count("0") + mantissa.count("9"),
        fraction_digits=fraction_digits,
        exponent_sign=-1 if "-" in exponent else 1,
        exponent_digits=len(exponent.lstrip("-+")),
        unit=prefix or suffix,
    )


def get_unit_key(unit: str) -> str:
    """Return a unit's comparison key, which is equal for synonyms such as lb and lbs."""
    return UNIT_SYNONYMS.get(unit, unit)


def parse_missing_numbers(markers: Iterable[str]) -> list[float]:
    """Return the values of the missing-value `markers` that are numbers, such as -999."""
    return [
        float(marker.replace(",", "."))
        for marker in markers
        if re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", marker)
    ]


def parse_numbers(
    patterns: CellPatterns, formats: list[NumberFormat | None], decimal_mark: str
) -> FloatArray:
    """Return each cell's value, or NaN. A pattern with only one valid decimal mark ignores `decimal_mark`."""
    divisors = [np.nan] * len(formats)
    slow_path_formats = list(formats)
    slow_path_count = 0
    for code, number_format in enumerate(formats):
        if number_format is None:
            continue
        is_exact = number_format.mantissa_digits <= MAX_EXACT_DIGITS and not number_format.exponent_digits
        if is_exact and patterns.has_ascii_digits[code]:
            # The mantissa and the divisor are exact, so the division rounds once (Clinger, 1990).
            divisors[code] = (
                number_format.sign * POWERS_OF_TEN[number_format.get_fraction_digits(decimal_mark)]
            )
            slow_path_formats[code] = None
        else:
            slow_path_count += patterns.counts[code]
    if 2 * slow_path_count < len(patterns.cells):
        values, formats = patterns.compute_quotients(divisors), slow_path_formats
    else:
        values = np.full(len(patterns.cells), np.nan)
    for number_format, rows, digits in patterns.iter_digits(formats):
        magnitudes = _parse_magnitudes(digits, number_format, decimal_mark)
        values[rows] = magnitudes if number_format.sign > 0 else -magnitudes
    return values


def _parse_magnitudes(digits: DigitMatrix, number_format: NumberFormat, decimal_mark: str) -> FloatArray:
    digit_count = number_format.mantissa_digits
    exponents = digits.parse_integers(digit_count, digit_count + number_format.exponent_digits)
    fraction_digits = number_format.get_fraction_digits(decimal_mark)
    return digits.parse_decimals(digit_count, exponents * number_format.exponent_sign - fraction_digits)
