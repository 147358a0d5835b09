// The entry template of a LearnerModel with classes. Flags: one of `tree`, `network` and `forest`.

/** @import { Row } from "./row_readers.js" */
// @if detector
import { isDistant, lacksEvidence } from "./learner_familiarity.js";
// @endif
// @if forest
import { evaluateForest } from "./learner_forest.js";
// @endif
// @if network
import { evaluateNetwork } from "./learner_network.js";
// @endif
// @if tree
import { evaluateTree } from "./learner_tree.js";
// @endif

/** @typedef {string | number | boolean} Label */
/** @typedef {Record<`${Label}`, number>} Probabilities */

/** @type {Label[]} The labels, in the type that they had in the training table. */
export const CLASSES = []; // @value

/**
 * Return the most probable class.
 * @param {Row} row
 * @returns {Label}
 */
export function predict(row) {
  const values = computeProbabilities(row);
  return CLASSES[values.indexOf(Math.max(...values))];
}

/**
 * Return the probability of each class.
 * @param {Row} row
 * @returns {Probabilities}
 */
export function probabilities(row) {
  const entries = computeProbabilities(row).map((value, index) => [CLASSES[index], value]);
  return Object.fromEntries(entries);
}

// @if detector
/**
 * Return whether the row is "none of these": unlike the examples of every class.
 * @param {Row} row
 * @returns {boolean}
 */
export function isUnfamiliar(row) {
  // @if evidence
  return lacksEvidence(computeProbabilities(row));
  // @endif
  // @if distance
  return isDistant(row);
  // @endif
}
// @endif

/**
 * @param {Row} row
 * @returns {number[]}
 */
function computeProbabilities(row) {
  // @if tree
  return evaluateTree(row);
  // @endif
  // @if network
  return applySoftmax(evaluateNetwork(row));
  // @endif
  // @if forest
  return applySoftmax(evaluateForest(row));
  // @endif
}

// @if not tree
/**
 * Convert scores to probabilities. With two classes, the first score is fixed at 0.
 * @param {number[]} scores
 * @returns {number[]}
 */
function applySoftmax(scores) {
  const logits = CLASSES.length === 2 ? [0, ...scores] : scores;
  const maxLogit = Math.max(...logits);
  const exponentials = logits.map((logit) => Math.exp(logit - maxLogit));
  const total = exponentials.reduce((sum, value) => sum + value);
  return exponentials.map((value) => value / total);
}
// @endif
