// A linear model or a multilayer perceptron. Flags: `relu` or `tanh`.

/** @import { Feature } from "./learner_features.js" */
/** @import { Row } from "./row_readers.js" */
import { FEATURES, readFeature } from "./learner_features.js";
import { runNetwork } from "./mlp.js";

/** @type {number} */
const MAX_Z_SCORE = 0; // @value
/** @type {{biases: number[], weights: number[][]}[]} */
const LAYERS = []; // @value

/**
 * Return the raw scores.
 * @param {Row} row
 * @returns {number[]}
 */
export function evaluateNetwork(row) {
  /** @type {number[]} */
  const noInputs = [];
  const inputs = noInputs.concat(...FEATURES.map((feature) => encodeFeature(row, feature))); // flatMap is slower
  // @if relu
  return runNetwork(LAYERS, inputs, (value) => Math.max(value, 0));
  // @endif
  // @if tanh
  return runNetwork(LAYERS, inputs, Math.tanh);
  // @endif
}

/**
 * Return a feature's inputs: a z-score and a missing indicator, a one-hot vector, or a bag of tokens.
 * @param {Row} row
 * @param {Feature} feature
 * @returns {number[]}
 */
function encodeFeature(row, feature) {
  const value = readFeature(row, feature);
  const { mean = 0, scale } = feature;
  const inputs = Array(feature.width).fill(0);
  if (feature.type === "words") {
    for (const index of value) inputs[index] = 1 / Math.sqrt(value.length);
  } else if (scale === undefined) {
    if (value !== null) inputs[value] = 1;
  } else if (value !== null) {
    inputs[0] = Math.max(-MAX_Z_SCORE, Math.min(MAX_Z_SCORE, (value - mean) / scale));
  } else if (feature.hasMissing) {
    inputs[1] = 1;
  }
  return inputs;
}
