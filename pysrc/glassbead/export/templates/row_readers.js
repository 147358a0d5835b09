// Read a row's cells by the rules of `glassbead.preprocessing.schema_reader`.
// Flags: `number`, `date`, `category`. The values come from `glassbead.export.schema`.

/** @typedef {number | string | boolean | Date | null | undefined} Cell */
/** @typedef {Record<string, Cell | object>} Row The values by column name, with null for a missing value. */

/**
 * How each column was written in the training table.
 * @type {Record<string, {kind: string, decimalMark?: string, units?: string[], holdsFractions?: boolean,
 *   dateOrder?: string, missingMarkers?: string[], missingNumbers?: number[], notMissing?: string[]}>}
 */
const SCHEMA = {}; // @value

/** @type {string[]} */
const LABEL_MISSING_MARKERS = []; // @value
/** @type {string[]} */
const NUMERIC_MISSING_MARKERS = []; // @value
/** @type {string} */
const NUMERIC_MISSING_PATTERN = ""; // @value
const NUMERIC_MISSING_REGEX = new RegExp(NUMERIC_MISSING_PATTERN);

/**
 * Return a comparison key that ignores letter case and whitespace.
 * @param {string} text
 * @returns {string}
 */
export function normaliseText(text) {
  return text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
}

/**
 * Return the value of column `name`, which is dotted for a nested object; or undefined if there is no such key.
 * @param {any} row
 * @param {string} name
 * @returns {any}
 */
function findValue(row, name) {
  if (Object.hasOwn(row, name)) return row[name] ?? null;
  const nameKey = normaliseText(name).toUpperCase();
  for (const [key, value] of Object.entries(row)) {
    const candidate = normaliseText(key).toUpperCase();
    if (candidate === nameKey) return value ?? null;
    if (value && typeof value === "object" && nameKey.startsWith(`${candidate}.`)) {
      return findValue(value, nameKey.slice(candidate.length + 1));
    }
  }
  return undefined;
}

/**
 * Return the text of column `name`: "" for null, NaN or an absent key. Throw if `row` has no known key.
 * @param {Row} row
 * @param {string} name
 * @returns {string}
 */
function readText(row, name) {
  const isObject = typeof row === "object" && row !== null;
  const value = isObject ? findValue(row, name) : undefined;
  if (value === undefined) {
    const names = Object.keys(SCHEMA);
    if (isObject && names.some((other) => findValue(row, other) !== undefined)) return "";
    throw new TypeError(`row must be an object with the keys ${names.join(", ")}; got ${JSON.stringify(row)}.`);
  }
  if (value === null || Number.isNaN(value)) return "";
  if (value instanceof Date) return value.toJSON() ?? String(value);
  return typeof value === "object" ? JSON.stringify(value) : String(value).normalize("NFC").trim();
}

/**
 * Return the text of column `name`, or null if it is empty or a missing-value marker.
 * @param {Row} row
 * @param {string} name
 * @returns {string | null}
 */
export function readCell(row, name) {
  const { kind, missingMarkers, notMissing } = SCHEMA[name];
  const text = readText(row, name);
  if (text === "" || missingMarkers?.includes(text)) return null;
  if (notMissing?.includes(text)) return text;
  if (kind === "category" || kind === "text") return LABEL_MISSING_MARKERS.includes(text) ? null : text;
  const key = text.toLowerCase();
  return NUMERIC_MISSING_MARKERS.includes(key) || NUMERIC_MISSING_REGEX.test(key) ? null : text;
}

// @if tree
/**
 * Throw if any cell is unreadable, including those that a row's branch of the tree does not test.
 * @param {Row} row
 */
export function validateRow(row) {
  for (const name of Object.keys(SCHEMA)) {
    readCell(row, name);
    // @if number
    if (SCHEMA[name].kind === "number") readNumber(row, name);
    // @endif
    // @if date
    if (SCHEMA[name].kind === "date") readDays(row, name);
    // @endif
  }
}
// @endif

// @if number
/** @type {string} */
const NUMBER_PATTERN = ""; // @value
const NUMBER_REGEX = new RegExp(NUMBER_PATTERN, "u");
const INTEGER_PART_REGEX = /^(?:\d*|[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})$/;

/**
 * Parse a number, or text such as "$1,250.50". Return null if it is missing, and throw if it is unreadable.
 * @param {Row} row
 * @param {string} name
 * @returns {number | null}
 */
export function readNumber(row, name) {
  let value = /** @type {any} */ (row)?.[name];
  if (!Number.isFinite(value)) {
    const text = readCell(row, name);
    if (text === null) return null;
    value = typeof findValue(row, name) === "number" ? Number(text) : parseNumber(text, name);
    if (!Number.isFinite(value)) throw new RangeError(`"${text}" in the column "${name}" is not a number.`);
  }
  return SCHEMA[name].missingNumbers?.includes(Number(value)) ? null : Number(value);
}

/**
 * Return the value of `text`, or NaN. The column's decimal mark decides only if both marks are valid.
 * @param {string} text
 * @param {string} name
 * @returns {number}
 */
function parseNumber(text, name) {
  const { decimalMark, units, holdsFractions } = SCHEMA[name];
  const match = NUMBER_REGEX.exec(text.replace(/[−–‐‑]/g, "-").replace(/\s/g, " ").replaceAll("’", "'"));
  if (!match) return NaN;
  const [, leadingSign = "", prefix, innerSign, mantissa = "", exponent, suffix, trailingSign] = match;
  const sign = leadingSign + innerSign + trailingSign;
  const unit = prefix ?? suffix;
  if ((prefix && suffix) || !["", "+", "-", "()"].includes(sign)) return NaN;
  if (unit && units && !units.includes(unit)) {
    throw new RangeError(`"${text}" in the column "${name}" is in ${unit}, but the model was trained on ${units[0]}.`);
  }
  for (const mark of decimalMark === "," ? ",." : ".,") {
    const [integerPart = "", ...rest] = mantissa.split(mark);
    const fraction = rest.join(mark);
    if (INTEGER_PART_REGEX.test(integerPart) && !/\D/.test(exponent ? integerPart + fraction : fraction)) {
      const magnitude = Number(`0${integerPart.replace(/\D/g, "")}.${fraction}e${exponent ?? 0}`);
      return (sign === "-" || sign === "()" ? -magnitude : magnitude) / (unit === "%" && holdsFractions ? 100 : 1);
    }
  }
  return NaN;
}
// @endif

// @if date
/** @type {string[]} */
const DATE_PATTERNS = []; // @value
/** @type {string} */
const TIME_PATTERN = ""; // @value
const DATE_REGEXES = DATE_PATTERNS.map((pattern) => new RegExp(pattern, "u"));
const TIME_REGEX = new RegExp(TIME_PATTERN, "u");
/** @type {string[]} */
const MONTH_NAMES = []; // @value
/** @type {string[]} */
const ZONE_NAMES = []; // @value
/** @type {number[]} In hours. */
const ZONE_OFFSETS = []; // @value

/**
 * Parse a Date, or text such as "2024-03-31", as days since 1970 in UTC. Return null if it is missing, and
 * throw if it is unreadable.
 * @param {Row} row
 * @param {string} name
 * @returns {number | null}
 */
export function readDays(row, name) {
  const text = readCell(row, name);
  if (text === null) return null;
  /** @type {any} */
  const time = TIME_REGEX.exec(normaliseText(text))?.groups ?? {};
  const days = (parseDate(time.date ?? "", text, name) * 86400 + parseSeconds(time)) / 86400;
  const value = /^\d+(\.\d+)?$/.test(text) ? convertNumberToDays(Number(text)) : days;
  if (Number.isNaN(value)) throw new RangeError(`"${text}" in the column "${name}" is not a date.`);
  return value;
}

/**
 * Return days since 1970, or NaN. The column's date order decides only if both orders are valid.
 * @param {string} dateText  The normalised date part of `text`.
 * @param {string} text
 * @param {string} name
 * @returns {number}
 */
function parseDate(dateText, text, name) {
  /** @type {any} */
  const fields = DATE_REGEXES.find((regex) => regex.test(dateText))?.exec(dateText)?.groups;
  if (!fields) return NaN;
  const year = Number(fields.year) + (fields.year.length > 2 ? 0 : Number(fields.year) < 69 ? 2000 : 1900);
  if (!fields.first) {
    const months = MONTH_NAMES.filter((names) => ` ${names}`.includes(` ${fields.month_name}`));
    const month = fields.month ?? (months.length === 1 ? MONTH_NAMES.indexOf(months[0]) + 1 : 0);
    return countDays(year, Number(month), Number(fields.day ?? 1));
  }
  const dayFirst = countDays(year, Number(fields.second), Number(fields.first));
  const monthFirst = countDays(year, Number(fields.first), Number(fields.second));
  if (Number.isNaN(dayFirst) || dayFirst === monthFirst) return monthFirst;
  const dateOrder = SCHEMA[name].dateOrder ?? (fields.separator === "." ? "day-first" : "");
  if (Number.isNaN(monthFirst) || dateOrder === "day-first") return dayFirst;
  if (dateOrder) return monthFirst;
  throw new RangeError(`"${text}" in the column "${name}" could have the day or the month first. Use YYYY-MM-DD.`);
}

/**
 * Return the seconds from midnight in UTC, or NaN.
 * @param {any} fields
 * @returns {number}
 */
function parseSeconds(fields) {
  const [hour, minute, seconds] = [Number(fields.hour ?? 0), Number(fields.minute ?? 0), Number(fields.seconds ?? 0)];
  const [zoneHour, zoneMinute] = [Number(fields.zone_hour ?? 0), Number(fields.zone_minute ?? 0)];
  if (hour > (fields.meridiem ? 12 : 24) || minute > 59 || seconds > 60) return NaN;
  const hours = fields.meridiem ? (hour % 12) + (fields.meridiem === "p" ? 12 : 0) : hour;
  const offsetMinutes = fields.zone_sign
    ? (zoneHour * 60 + zoneMinute) * (fields.zone_sign === "-" ? -1 : 1)
    : ZONE_OFFSETS[ZONE_NAMES.indexOf(fields.zone_name ?? "utc")] * 60;
  return (hours * 60 + minute - offsetMinutes) * 60 + seconds + Number(`0.${fields.fraction ?? 0}`);
}

/**
 * Convert YYYYMMDD or a spreadsheet's serial number to days since 1970. Any other number is NaN.
 * @param {number} value
 * @returns {number}
 */
function convertNumberToDays(value) {
  if (value >= 10000 && value < 80000) return value - 25569;
  if (!Number.isInteger(value) || value < 18000101 || value > 21991231) return NaN;
  return countDays(Math.floor(value / 10000), Math.floor(value / 100) % 100, value % 100);
}

/**
 * Return days since 1970, or NaN if there is no such date.
 * @param {number} year
 * @param {number} month
 * @param {number} day
 * @returns {number}
 */
function countDays(year, month, day) {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return year > 0 && date.getUTCMonth() === month - 1 ? date.getTime() / 86400000 : NaN;
}
// @endif

// @if category
/**
 * Return a comparison key that also ignores a trailing full stop and trailing decimal zeros.
 * @param {string} label
 * @returns {string}
 */
function normaliseLabel(label) {
  const text = normaliseText(label).replace(/([^.\d])\.$/, "$1");
  return /^-?\d+\.\d+$/.test(text) ? text.replace(/\.?0*$/, "") : text;
}

/**
 * Return the cell's index in `labels`: -1 if it is missing, and -2 if it is an unknown label.
 * @param {Row} row
 * @param {string} name
 * @param {string[]} labels
 * @returns {number}
 */
export function readLevel(row, name, labels) {
  const text = readText(row, name);
  if (text && labels.includes(text)) return labels.indexOf(text);
  if (readCell(row, name) === null) return -1;
  const index = labels.map(normaliseLabel).indexOf(normaliseLabel(text));
  return index < 0 ? -2 : index;
}
// @endif
