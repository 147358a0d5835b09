// A linear model: the sum of each column's contribution. Flags: `number`, `date`, `category`, `polynomial`, `log`.

/** @import { Row } from "./row_readers.js" */
import { readDays, readLevel, readNumber } from "./row_readers.js";

/** @type {number} */
const INTERCEPT = 0; // @value

// @if polynomial
/** @typedef {{name: string, centre: number, scale: number, weights: number[], missing: number}} Polynomial */

// @endif
// @if number
/**
 * Each adds a polynomial in (value - centre) / scale, lowest power first; or `missing`.
 * @type {Polynomial[]}
 */
const NUMBERS = []; // @value

// @endif
// @if date
/**
 * Each adds a polynomial in (days since 1970 - centre) / scale, lowest power first; or `missing`.
 * @type {Polynomial[]}
 */
const DATES = []; // @value

// @endif
// @if category
/**
 * Each adds the weight of its label; or `other` for any other label, or `missing`.
 * @type {{name: string, labels: string[], weights: number[], other: number, missing: number}[]}
 */
const CATEGORIES = []; // @value

// @endif
/**
 * Return the prediction for one row.
 * @param {Row} row  Values by column name, with null for a missing value.
 * @returns {number}
 */
export function predict(row) {
  let total = INTERCEPT;
  // @if number
  for (const column of NUMBERS) total += evaluatePolynomial(column, readNumber(row, column.name));
  // @endif
  // @if date
  for (const column of DATES) total += evaluatePolynomial(column, readDays(row, column.name));
  // @endif
  // @if category
  for (const { name, labels, weights, other, missing } of CATEGORIES) {
    const index = readLevel(row, name, labels);
    total += index >= 0 ? weights[index] : index === -1 ? missing : other;
  }
  // @endif
  // @if log
  total = Math.exp(Math.min(total, 300));
  // @endif
  return total;
}

// @if polynomial
/**
 * Return a numeric column's contribution, by Horner's method.
 * @param {Polynomial} column
 * @param {number | null} value
 * @returns {number}
 */
function evaluatePolynomial({ centre, scale, weights, missing }, value) {
  if (value === null) return missing;
  return weights.reduceRight((total, weight) => ((total + weight) * (value - centre)) / scale, 0);
}
// @endif
