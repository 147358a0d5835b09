// Sampling from a discrete distribution.

import { accumulateWeights, createRng, sampleIndex } from "./prng.js";

/** @typedef {string | number | boolean} Outcome */
/** @typedef {Record<`${Outcome}`, number>} Probabilities */

/** @type {Outcome[]} */
const OUTCOMES = []; // @value

/** @type {number[]} */
const PROBABILITIES = []; // @value

/** @type {number[]} */
const CDF = accumulateWeights(PROBABILITIES);

/**
 * Return `count` independent outcomes.
 * @param {{count?: number, seed?: number | null}} [options]
 * @returns {Outcome[]}
 */
export function draw({ count = 1, seed } = {}) {
  const rng = createRng(seed);
  return Array.from({ length: count }, () => OUTCOMES[sampleIndex(CDF, rng())]);
}

/**
 * Return the probability of each outcome.
 * @returns {Probabilities}
 */
export function probabilities() {
  const entries = OUTCOMES.map((outcome, index) => [outcome, PROBABILITIES[index]]);
  return Object.fromEntries(entries);
}
