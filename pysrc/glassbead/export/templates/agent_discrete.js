// The entry template of an agent with discrete actions.

/** @import { Observation } from "./agent_network.js" */
import { computePolicyOutputs } from "./agent_network.js";

/** @typedef {string | number | boolean} Action */

/** @type {Action[]} */
const POLICY_ACTIONS = []; // @value

/**
 * Return the best action, as the game's `step` takes it.
 * @param {Observation} observation
 * @returns {Action}
 */
export function predict(observation) {
  const actionValues = values(observation);
  return POLICY_ACTIONS[actionValues.indexOf(Math.max(...actionValues))];
}

/**
 * Return each action's expected discounted return.
 * @param {Observation} observation
 * @returns {number[]}
 */
export function values(observation) {
  return computePolicyOutputs(observation);
}
