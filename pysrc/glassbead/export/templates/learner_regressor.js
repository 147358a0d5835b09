// The entry template of a LearnerModel with a numeric target. Flags: one of `tree`, `network` and `forest`.

/** @import { Row } from "./row_readers.js" */
// @if forest
import { evaluateForest } from "./learner_forest.js";
// @endif
// @if network
import { evaluateNetwork } from "./learner_network.js";
// @endif
// @if tree
import { evaluateTree } from "./learner_tree.js";
// @endif

// @if not tree
/** @type {number} */
const TARGET_MEAN = 0; // @value
/** @type {number} */
const TARGET_SCALE = 1; // @value
/** @type {boolean} */
const IS_LOG_TARGET = false; // @value

/**
 * Convert a raw score to the target's units.
 * @param {number} score
 * @returns {number}
 */
function toTarget(score) {
  const value = TARGET_MEAN + TARGET_SCALE * score;
  return IS_LOG_TARGET ? Math.exp(Math.min(value, 300)) : value;
}
// @endif

/**
 * Return the predicted value of the target.
 * @param {Row} row
 * @returns {number}
 */
export function predict(row) {
  // @if tree
  return evaluateTree(row);
  // @endif
  // @if network
  return toTarget(evaluateNetwork(row)[0]);
  // @endif
  // @if forest
  return toTarget(evaluateForest(row)[0]);
  // @endif
}
