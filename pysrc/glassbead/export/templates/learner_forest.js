// Gradient-boosted trees.

/** @import { Row } from "./row_readers.js" */
import { FEATURES, readFeature } from "./learner_features.js";

/** @type {number[]} */
const [LESS_EQUAL_OR_MISSING, EQUAL, IN_SET] = [1, 2, 3];
/**
 * A leaf is [scores]. Any other node is [featureIndex, splitType, operand, left, right].
 * The operand is a threshold, the index of a label, or an array of such indices.
 * @type {any[]}
 */
const TREES = []; // @value

/**
 * Return the raw scores: the sum of the leaves that the row reaches.
 * @param {Row} row
 * @returns {number[]}
 */
export function evaluateForest(row) {
  /** @type {(number | null)[]} */
  const splitValues = [];
  for (const feature of FEATURES) {
    const value = readFeature(row, feature);
    if (feature.type === "words") {
      const offset = splitValues.length;
      for (let index = 0; index < feature.width; index++) splitValues.push(0);
      for (const index of value) splitValues[offset + index] = 1;
    } else {
      splitValues.push(value);
    }
  }
  const scores = findLeaf(TREES[0], splitValues).slice();
  for (let treeIndex = 1; treeIndex < TREES.length; treeIndex++) {
    const leaf = findLeaf(TREES[treeIndex], splitValues);
    for (let index = 0; index < scores.length; index++) scores[index] += leaf[index];
  }
  return scores;
}

/**
 * @param {any[]} node
 * @param {(number | null)[]} splitValues
 * @returns {number[]}
 */
function findLeaf(node, splitValues) {
  while (node.length > 1) {
    const value = splitValues[node[0]];
    const splitType = node[1];
    let goesLeft;
    if (value === null) goesLeft = splitType === LESS_EQUAL_OR_MISSING;
    else if (splitType === EQUAL) goesLeft = value === node[2];
    else if (splitType === IN_SET) goesLeft = node[2].includes(value);
    else goesLeft = value <= node[2];
    node = node[goesLeft ? 3 : 4];
  }
  return node[0];
}
