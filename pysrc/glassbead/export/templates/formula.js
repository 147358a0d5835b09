// A fitted formula. Flags: `number`, `date`.

/** @import { Row } from "./row_readers.js" */
import { readDays, readNumber } from "./row_readers.js";

const a = 1; // @code constants

/**
 * Return the prediction for one row. A missing value is replaced by its column's mean.
 * @param {Row} row  Values by column name, with null for a missing value.
 * @returns {number | null}  null where the formula is undefined.
 */
export function predict(row) {
  const x = readNumber(row, "x") ?? readDays(row, "x") ?? 0; // @code variables
  const result = a * x; // @code result
  return Number.isFinite(result) ? result : null;
}
