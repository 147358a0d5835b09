// The features of a linear model, network or forest. Flags: `number`, `category`, `date`, `text`, `projection`.

/** @import { Row } from "./row_readers.js" */
// @if projection
import { projectText } from "./learner_embeddings.js";
// @endif
import { readDatePart, readTokens } from "./learner_readers.js";
import { readCell, readDays, readLevel, readNumber } from "./row_readers.js";

/**
 * @typedef {{column: string, type: string, hasMissing: boolean, width: number,
 *   mean?: number, scale?: number, labels?: string[], vocabulary?: string[],
 *   tokenScores?: string, scoreStep?: number}} Feature
 */

/** @type {Feature[]} */
export const FEATURES = []; // @value
// @if text
const TOKEN_INDICES = new Map(
  FEATURES.map((feature) => [feature, new Map(feature.vocabulary?.map((token, index) => [token, index]))]),
);
// @endif

/**
 * Return a number, the index of a label, or the indices of a text's tokens; null if it is missing.
 * @param {Row} row
 * @param {Feature} feature
 * @returns {any}
 */
export function readFeature(row, feature) {
  const { column, type } = feature;
  // @if number
  if (type === "number") return readNumber(row, column);
  // @endif
  // @if category
  if (type === "label") {
    const { labels = [] } = feature;
    const index = readLevel(row, column, labels);
    if (index === -1 && feature.hasMissing) return labels.length;
    return index >= 0 ? index : null;
  }
  // @endif
  // @if date
  if (type === "date") return readDays(row, column);
  if (["weekday", "month", "hour"].includes(type)) return readDatePart(row, column, type);
  // @endif
  // @if projection
  if (type === "projection") {
    const { tokenScores = "", scoreStep = 0 } = feature;
    return projectText(String(readCell(row, column) ?? ""), tokenScores, scoreStep);
  }
  // @endif
  // @if text
  if (type === "words") {
    const tokenIndices = TOKEN_INDICES.get(feature);
    const indices = [...readTokens(row, column)].map((token) => tokenIndices?.get(token) ?? -1);
    return indices.filter((index) => index >= 0);
  }
  // @endif
  return null;
}
