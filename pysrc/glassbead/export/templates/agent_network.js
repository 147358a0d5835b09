// An agent's observation scaling and network. Flag: `categories`, for discrete observations.

import { runNetwork } from "./mlp.js";

/** @typedef {number | ArrayLike<number | boolean> | ArrayLike<ArrayLike<number | boolean>>} Observation */

/**
 * @param {Observation} observation
 * @returns {number[]}
 */
export function computePolicyOutputs(observation) {
  const numbers = flattenObservation(observation);
  if (numbers.length !== OBSERVATION_LENGTH || !numbers.every(Number.isFinite)) {
    throw new RangeError(`observation must be ${OBSERVATION_LENGTH} finite numbers; got [${numbers}].`);
  }
  // @if categories
  return runPolicyNetwork(numbers.flatMap(encodeOneHot));
  // @endif
  // @if not categories
  return runPolicyNetwork(numbers);
  // @endif
}

/**
 * @param {any} value
 * @returns {number[]}
 */
function flattenObservation(value) {
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  return isList ? Array.from(/** @type {any} */ (value), flattenObservation).flat() : [Number(value ?? NaN)];
}

/** @param {number[]} inputs */
function runPolicyNetwork(inputs) {
  const scaled = inputs.map((value, index) => (value - OBSERVATION_OFFSETS[index]) * OBSERVATION_SCALES[index]);
  return runNetwork(POLICY_LAYERS, scaled, (value) => Math.max(0, value));
}

// @if categories
/**
 * @param {number} value
 * @param {number} index
 */
function encodeOneHot(value, index) {
  const [start, length] = OBSERVATION_CATEGORIES[index];
  const encoded = Array.from({ length }, (_, position) => Number(start + position === value));
  if (!encoded.includes(1)) {
    throw new RangeError(`observation[${index}] must be an integer from ${start} to ${start + length - 1}; got ${value}.`);
  }
  return encoded;
}

/** @type {[number, number][]} The first value and the count of values of each number. */
const OBSERVATION_CATEGORIES = []; // @value
// @endif
const OBSERVATION_LENGTH = 0; // @value
/** @type {number[]} */
const OBSERVATION_OFFSETS = []; // @value
/** @type {number[]} */
const OBSERVATION_SCALES = []; // @value
/** @type {{biases: number[], weights: number[][]}[]} */
const POLICY_LAYERS = []; // @value
