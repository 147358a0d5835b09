// The entry template of an agent with continuous actions.

/** @import { Observation } from "./agent_network.js" */
import { computePolicyOutputs } from "./agent_network.js";

/** @type {[number, number][]} */
const ACTION_BOUNDS = []; // @value

/**
 * Return the action, as the game's `step` takes it: a number within each pair of ACTION_BOUNDS.
 * @param {Observation} observation
 * @returns {number[]}
 */
export function predict(observation) {
  return computePolicyOutputs(observation).map((output, index) => {
    const [low, high] = ACTION_BOUNDS[index];
    return Math.min(high, low + ((Math.tanh(output) + 1) / 2) * (high - low));
  });
}
