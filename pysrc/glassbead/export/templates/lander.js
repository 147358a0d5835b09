// The exported lander policy.

import { runNetwork } from "./mlp.js";

/**
 * Return the best action.
 * @param {ArrayLike<number>} observation
 * @returns {number} 0 to do nothing, 1 to push left, 2 for the main engine, 3 to push right
 */
export function predict(observation) {
  const qValues = values(observation);
  return qValues.indexOf(Math.max(...qValues));
}

/**
 * Return each action's Q-value, which is its expected discounted return.
 * @param {ArrayLike<number>} observation
 * @returns {number[]}
 */
export function values(observation) {
  const inputs = Array.from(observation, Number);
  if (inputs.length !== 8 || !inputs.every(Number.isFinite)) {
    throw new RangeError(`observation must be 8 finite numbers; got [${inputs}].`);
  }
  return runNetwork(LAYERS, inputs, (value) => Math.max(0, value));
}

/**
 * Each layer has a row of weights for each input, and a bias for each output.
 * @type {{biases: number[], weights: number[][]}[]}
 */
const LAYERS = []; // @value
