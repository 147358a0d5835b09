"""Parses weights in the forms that users type: rain=8, 1/6, 27%, 0,5 or ||||."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from glassbead.errors import InputError

MAX_QUOTE_LENGTH = 60
TALLY_MARKS = re.compile(r"[|丨 ]+")
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
# A semicolon, or a comma that is not between digits.
ENTRY_SEPARATOR = re.compile(r";|(?<!\d),|,(?!\d)")
# Two fields on a line: an outcome and its weight.
OUTCOME_ROW = re.compile(r"([^\s,;:=]+)(\s*[,;]\s+|\s*;|\s+|,)([^\s;:=]+)")
NUMBER_LIKE = re.compile(r"[-+−]?[.,]?\d[\d.,/eE%+-]*")
MIN_COMMA_ROW_COUNT = 3


def parse_weight(text: str, label: str) -> float:
    """Return one finite, non-negative weight. `label` names its outcome or text in error messages."""
    subject = f"The weight of {label[:MAX_QUOTE_LENGTH]}"
    normalised = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("⁄", "/")
    if TALLY_MARKS.fullmatch(normalised):
        return float(len(normalised.replace(" ", "")))
    if GROUPED_NUMBER.fullmatch(normalised):
        if normalised.count(",") == 1 and "." not in normalised:
            alternatives = f"{normalised.replace(',', '')} or {normalised.replace(',', '.')}"
            raise InputError(f"{subject}, {normalised}, is ambiguous. Write {alternatives}.")
        normalised = normalised.replace(",", "")
    numerator, slash, denominator = normalised.removesuffix("%").replace(",", ".").partition("/")
    try:
        weight = float(numerator) / (float(denominator) if slash else 1)
    except ValueError, ZeroDivisionError:
        weight = math.nan
    if normalised.endswith("%"):
        weight /= 100
    if not math.isfinite(weight):
        raise InputError(
            f"{subject} is {text.strip()[:MAX_QUOTE_LENGTH]!r}, which is not a number. "
            "Write it like 8, 0.25, 1/6 or 27%."
        )
    if weight < 0:
        raise InputError(
            f"{subject} is negative ({normalised[:MAX_QUOTE_LENGTH]}). A weight must be zero or more."
        )
    return weight + 0.0  # Converts -0.0 to 0.0.


def parse_outcome_weights(entries: Sequence[str]) -> dict[str, float]:
    """Parse NAME=WEIGHT entries. Unnamed weights are numbered from 1, and repeated names are summed."""
    weights: dict[str, float] = {}
    for position, (name, weight_text) in enumerate(
        _split_outcome_rows(entries) or _split_entries(entries), 1
    ):
        name = name or str(position)
        weights[name] = weights.get(name, 0.0) + parse_weight(weight_text, repr(name))
    validate_weights(list(weights.values()))
    return weights


def parse_text_weights(entries: Sequence[str], text_names: Sequence[str]) -> tuple[float, ...]:
    """Return each text's weight, from one entry per text in order or from NAME=WEIGHT. The default is 1."""
    pairs = list(_split_entries(entries))
    name_list = ", ".join(text_names)
    if not any(name for name, _ in pairs) and len(pairs) not in (0, len(text_names)):
        raise InputError(
            f"The weights must have one value for each text ({name_list}); got {len(pairs)}. "
            f"To set only one, name its text: {text_names[0]}=2.",
            {"Equal weights": {"weights": ["1"] * len(text_names)}},
        )
    weights = [1.0] * len(text_names)
    for position, (name, weight_text) in enumerate(pairs):
        text_indices = _find_texts(name, text_names) if name else [position]
        if not text_indices or text_indices[0] >= len(text_names):
            raise InputError(
                f"The weights refer to {name or position + 1!r}, but no text has that name or number. "
                f"The texts are: {name_list}."
            )
        for index in text_indices:
            weights[index] = parse_weight(weight_text, text_names[index])
    validate_weights(weights)
    return tuple(weights)


def validate_weights(weights: Sequence[float]) -> None:
    """Raise InputError if the non-negative `weights` are all zero, or one has overflowed."""
    if not any(weights):
        raise InputError("All the weights are zero. At least one must be above zero.")
    if not math.isfinite(max(weights)):
        raise InputError("The sum of an outcome's weights overflows a 64-bit float. Scale them down.")


def parse_observations(text: str) -> list[str]:
    """Return outcomes in order, split at commas or lines, or else at spaces, or else by letter as in HTTH.

    Outcomes that differ only in letter case are merged under their most frequent spelling.
    """
    text = text.strip()
    lines = [line.split() for line in text.splitlines()]
    first_words = {words[0] for words in lines if len(words) > 1}
    has_one_per_line = len(lines) > 1 and all(
        len(words) == len(set(words)) <= 4 and first_words.isdisjoint(words[1:]) for words in lines
    )
    symbols = re.findall(r"[^\s,;]+", text)
    if all(len(symbol) == 1 or NUMBER_LIKE.fullmatch(symbol) for symbol in symbols):
        outcomes = symbols  # Numbers and single characters do not combine into names.
    elif has_one_per_line or re.search(r"[,;\t]", text):
        outcomes = [" ".join(field.split()) for field in re.split(r"[,;\t\r\n]", text) if field.strip()]
    else:
        outcomes = text.split()
    if outcomes == [text] and (text.isupper() or text.isdecimal()):
        outcomes = list(text)
    spellings = {outcome.casefold(): outcome for outcome, _ in reversed(Counter(outcomes).most_common())}
    return [spellings[outcome.casefold()] for outcome in outcomes]


def _find_texts(path: str, text_names: Sequence[str]) -> list[int]:
    """Return the indices of the texts named by the last component of `path`, with or without extension."""
    file_name = path.replace("\\", "/").rpartition("/")[2].casefold()
    return [
        index
        for index, name in enumerate(text_names)
        if file_name in (name.casefold(), name.casefold().rpartition(".")[0])
    ]


def _list_lines(entries: Sequence[str]) -> list[str]:
    return [line.strip() for entry in entries for line in entry.splitlines() if line.strip()]


def _split_outcome_rows(entries: Sequence[str]) -> list[tuple[str, str]]:
    """Return (name, weight text) pairs if each of several lines has two fields, as "1 10" has; otherwise []."""
    lines = _list_lines(entries)
    rows = [match.groups() for line in lines if (match := OUTCOME_ROW.fullmatch(line))]
    if len(lines) < 2 or len(rows) < len(lines) or any(map(GROUPED_NUMBER.fullmatch, lines)):
        return []
    names = [name for name, _, _ in rows]
    if any(TALLY_MARKS.fullmatch(name) or text[0].isalpha() for name, _, text in rows):
        return []
    has_unique_names = len(set(names)) == len(names)
    if not all(map(NUMBER_LIKE.fullmatch, names)):
        is_ambiguous = False
    elif all(separator == "," for _, separator, _ in rows):
        if not has_unique_names:
            return []  # The commas are decimal marks, as in 0,25.
        numbers = [int(name) for name in names if name.isdecimal()]
        is_consecutive = len(numbers) == len(names) == max(numbers) - min(numbers) + 1
        is_ambiguous = len(names) < MIN_COMMA_ROW_COUNT or not is_consecutive
    else:
        is_ambiguous = not has_unique_names
    if is_ambiguous:
        name, separator, text = (field[:MAX_QUOTE_LENGTH] for field in rows[0])
        alternative = f"{name}.{text} for one weight" if separator == "," else "one weight on each line"
        raise InputError(
            f"The line {name + separator + text!r} is ambiguous. "
            f"Write {name}={text} for an outcome and its weight, or {alternative}."
        )
    return [(name, text) for name, _, text in rows]


def _split_entries(entries: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield (name, weight text) pairs. A name may be empty, and a line may hold several pairs."""
    lines = _list_lines(entries)
    if len(lines) == 1:
        terms = [term.strip() for term in re.split(r"[:\t]", lines[0])]
        is_ratio = len(terms) > 1 and all(map(NUMBER_LIKE.fullmatch, terms))
        if is_ratio and not any("," in term for term in terms[1:-1]):  # 1:10,2:5 is two pairs.
            yield from (("", term) for term in terms)
            return
    for line in lines:
        delimiter = next((character for character in "=:\t" if character in line), "")
        if not delimiter:
            yield from _split_undelimited_line(line)
            continue
        separated_fields = [field for field in ENTRY_SEPARATOR.split(line) if field.strip()]
        for fields in (separated_fields, line.replace(", ", " ").split(), line.split(","), [line]):
            if all(field.count(delimiter) == 1 for field in fields):
                break
        for field in fields:
            name, _, weight_text = field.rpartition(delimiter)
            yield name.strip(), weight_text


def _split_undelimited_line(line: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs in a row of unnamed weights, or in entries such as "light rain 8"."""
    if line.count(",") > 1 and not GROUPED_NUMBER.fullmatch(line) and " " not in line:
        line = line.replace(",", " ")
    name_words: list[str] = []
    for word in ENTRY_SEPARATOR.sub(" ", line).split():
        if word[0].isalpha():
            name_words.append(word)
        else:
            yield " ".join(name_words), word
            name_words = []
    if name_words:
        name = " ".join(name_words)[:MAX_QUOTE_LENGTH]
        raise InputError(f"{name!r} has no weight, and is not a number. Write it like {name}=8.")
