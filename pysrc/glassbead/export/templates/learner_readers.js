// Readers for the parts of a date and the tokens of a text. They mirror `glassbead.preprocessing`.

/** @import { Row } from "./row_readers.js" */
import { readCell, readDays } from "./row_readers.js";

// @if text
/** @type {string} */
const TOKEN_PATTERN = ""; // @value

/**
 * Return the distinct tokens of a text.
 * @param {Row} row
 * @param {string} name
 * @returns {Set<string>}
 */
export function readTokens(row, name) {
  const text = String(readCell(row, name) ?? "").normalize("NFKC").toLowerCase();
  return new Set(text.match(new RegExp(TOKEN_PATTERN, "gu")));
}
// @endif

// @if date
/**
 * Return the weekday, month or hour, counted from 0: Monday, January, midnight.
 * @param {Row} row
 * @param {string} name
 * @param {string} datePart
 * @returns {number | null}
 */
export function readDatePart(row, name, datePart) {
  const days = readDays(row, name);
  if (days === null) return null;
  const date = new Date(Math.floor(days * 24 + 1e-7) * 3600000);
  if (datePart === "weekday") return (date.getUTCDay() + 6) % 7;
  return datePart === "month" ? date.getUTCMonth() : date.getUTCHours();
}
// @endif
