// A decision tree as if and else statements, which call the imported readers.

/** @import { Row } from "./row_readers.js" */
import { readDatePart, readTokens } from "./learner_readers.js";
import { readDays, readLevel, readNumber, validateRow } from "./row_readers.js";

// @if category
/** @type {Record<string, string[]>} */
const LABELS = {}; // @value
// @endif

/**
 * Return the prediction of the leaf that the row reaches.
 * @param {Row} row
 * @returns {any}
 */
export function evaluateTree(row) {
  validateRow(row);
  return 0; // @code branches
}

// @if category
/**
 * Return the label as the model spells it: "" if it is missing, and null if it is unknown.
 * @param {Row} row
 * @param {string} name
 * @returns {string | null}
 */
function readLabel(row, name) {
  const index = readLevel(row, name, LABELS[name]);
  if (index >= 0) return LABELS[name][index];
  return index === -1 ? "" : null;
}
// @endif
