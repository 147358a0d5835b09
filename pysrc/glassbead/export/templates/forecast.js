// The mean of several exponential smoothers, with a 95% interval.

/** @import { Time } from "./forecast_time.js" */
import { formatTime } from "./forecast_time.js";

/** @typedef {string} SeriesName */

/**
 * @typedef {{multiplicative: boolean, weights: [number, number, number, number, number, number],
 *   state: [number, number, number], seasons: [number[], number[]],
 *   annual: number[], year: number, index: number, sigma: number}} Smoother
 */

const DEFAULT_HORIZON = 1; // @value

/** @type {Record<string, {floor: number, scale: number, smoothers: Smoother[]}>} */
const SERIES = {}; // @value

/**
 * Return each of the next `horizon` periods, with its 95% interval.
 * @param {number} [horizon]
 * @param {{observations?: (number | null)[], series?: SeriesName}} [options] `observations` has the values of
 *   all periods since the model was fitted, with null for a gap. `series` is a name, if there are several.
 * @returns {{time: Time, value: number, low: number, high: number}[]}
 */
export function forecast(horizon = DEFAULT_HORIZON, { observations = [], series } = {}) {
  const names = Object.keys(SERIES);
  const name = series ?? (names.length === 1 ? names[0] : undefined);
  if (name === undefined || !Object.hasOwn(SERIES, name)) {
    throw new RangeError(`series must be one of ${names.slice(0, 20).join(", ")}; got ${name}`);
  }
  if (!Number.isInteger(horizon) || horizon < 1) {
    throw new RangeError(`horizon must be a positive integer; got ${horizon}`);
  }
  const model = SERIES[name];
  const observed = Array.from(observations, (value) => value ?? NaN);
  if (!observed.every((value) => Number.isFinite(value) || Number.isNaN(value))) {
    throw new TypeError("observations must be finite numbers, with null for a gap");
  }
  const floor = observed.some((value) => value < 0) ? -Infinity : model.floor;
  const members = model.smoothers.map((smoother) => computeMoments(smoother, observed, horizon));
  return Array.from({ length: horizon }, (_, step) => {
    const moments = members.map((member) => member[step]);
    const mean = moments.reduce((sum, [value]) => sum + value, 0) / moments.length;
    const variance = moments.reduce((sum, [value, own]) => sum + own + (value - mean) ** 2, 0) / moments.length;
    const margin = 1.96 * model.scale * Math.sqrt(variance);
    const value = Math.max(floor, mean);
    const time = formatTime(observed.length + step);
    return { time, value, low: Math.max(floor, value - margin), high: value + margin };
  });
}

/**
 * Return the mean and the variance of each future value.
 * @param {Smoother} smoother
 * @param {number[]} observed
 * @param {number} horizon
 * @returns {[number, number][]}
 */
function computeMoments(smoother, observed, horizon) {
  const gaps = Array.from({ length: horizon }, () => NaN);
  const means = runSmoother(smoother, [...observed, ...gaps]).slice(observed.length);
  // The variance accumulates the squared response to one unit error.
  /** @type {[number[], number[]]} */
  const seasons = [smoother.seasons[0].map(() => 0), smoother.seasons[1].map(() => 0)];
  /** @type {Smoother} */
  const zeroed = { ...smoother, multiplicative: false, state: [0, 0, 0], seasons, annual: [] };
  const responses = [1, ...runSmoother(zeroed, [1, ...gaps.slice(1)]).slice(1)];
  let variance = 0;
  return means.map((mean, step) => {
    variance += (responses[step] * smoother.sigma) ** 2;
    return [mean, smoother.multiplicative ? variance * mean ** 2 : variance];
  });
}

/**
 * Return the prediction of each value from those before it. A NaN is replaced by its prediction.
 * @param {Smoother} smoother
 * @param {number[]} values
 */
function runSmoother(smoother, values) {
  const { multiplicative } = smoother;
  const [alpha, beta, gamma, secondGamma, damping, autocorrelation] = smoother.weights;
  const [firsts, seconds] = [[...smoother.seasons[0]], [...smoother.seasons[1]]];
  let [level, trend, error] = smoother.state;
  return values.map((value, offset) => {
    const index = smoother.index + offset;
    const annual = smoother.annual.reduce((sum, coefficient, term) => {
      const angle = (2 * Math.PI * (Math.floor(term / 2) + 1) * index) / smoother.year;
      return sum + coefficient * (term % 2 ? Math.cos(angle) : Math.sin(angle));
    }, 0);
    const [phase, secondPhase] = [index % firsts.length, index % seconds.length];
    const [first, second] = [firsts[phase], seconds[secondPhase]];
    trend *= damping;
    level += trend;
    const season = multiplicative ? first * second : first + second;
    const expected = multiplicative ? level * season : level + season;
    const prediction = expected + autocorrelation * error;
    const adjusted = multiplicative ? value / Math.exp(annual) : value - annual;
    error = (Number.isNaN(value) ? prediction : adjusted) - expected;
    if (!multiplicative) {
      firsts[phase] += gamma * error;
      seconds[secondPhase] += secondGamma * error;
    } else if (level > 0) {
      firsts[phase] = Math.max(0.001, first + (gamma * error) / (level * second));
      seconds[secondPhase] = Math.max(0.001, second + (secondGamma * error * second) / expected);
    }
    const levelError = multiplicative ? error / season : error;
    level += alpha * levelError;
    trend += beta * levelError;
    return multiplicative ? prediction * Math.exp(annual) : prediction + annual;
  });
}
