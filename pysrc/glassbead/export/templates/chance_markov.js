// Sampling and forecasting with a Markov chain.

import { accumulateWeights, createRng, sampleIndex } from "./prng.js";

/** @typedef {string | number | boolean} Outcome */
/** @typedef {Record<`${Outcome}`, number>} Probabilities */

/** @type {Outcome[]} */
const OUTCOMES = []; // @value

/** @type {number[][]} For each state, the probabilities of the next state. */
const TRANSITIONS = []; // @value

/** @type {Outcome} The default start state. */
const START = ""; // @value

/** @type {number[][]} */
const CDFS = TRANSITIONS.map(accumulateWeights);

/**
 * @param {Outcome} name
 * @returns {number}
 */
function findState(name) {
  const state = OUTCOMES.map(String).indexOf(String(name));
  if (state < 0) throw new RangeError(`start must be one of ${OUTCOMES.join(", ")}; got ${name}.`);
  return state;
}

/**
 * Return the next `count` states of a random walk from `start`.
 * @param {{count?: number, seed?: number | null, start?: Outcome}} [options]
 * @returns {Outcome[]}
 */
export function draw({ count = 1, seed, start = START } = {}) {
  const rng = createRng(seed);
  let state = findState(start);
  return Array.from({ length: count }, () => OUTCOMES[(state = sampleIndex(CDFS[state], rng()))]);
}

/**
 * Return the probability of each state, `ahead` steps after `start`.
 * @param {Outcome} [start]
 * @param {number} [ahead]
 * @returns {Probabilities}
 */
export function probabilities(start = START, ahead = 1) {
  const startState = findState(start);
  let forecast = OUTCOMES.map((_, state) => Number(state === startState));
  for (let step = 0; step < ahead; step++) {
    forecast = OUTCOMES.map((_, target) =>
      forecast.reduce((sum, probability, source) => sum + probability * TRANSITIONS[source][target], 0),
    );
  }
  const entries = OUTCOMES.map((outcome, state) => [outcome, forecast[state]]);
  return Object.fromEntries(entries);
}
