// Mirrors `glassbead.models.learner_familiarity`. Flags: `evidence` or `distance`.

/** @import { Row } from "./row_readers.js" */
// @if distance
import { readNumber } from "./row_readers.js";
// @endif

/** @type {any} */
const DETECTOR = {}; // @value

// @if evidence
/**
 * Return whether the probabilities are too like the class frequencies, or like an empty row's.
 * @param {number[]} classProbabilities
 * @returns {boolean}
 */
export function lacksEvidence(classProbabilities) {
  /** @type {{baselines: number[][], thresholds: number[], minProbability: number}} */
  const { baselines, thresholds, minProbability } = DETECTOR;
  const logarithms = classProbabilities.map((value) => Math.log(Math.max(value, minProbability)));
  return baselines.some((baseline, baselineIndex) => {
    const ratios = logarithms.map((value, index) => value - baseline[index]);
    const meanRatio = ratios.reduce((sum, ratio) => sum + ratio) / ratios.length;
    return Math.max(...ratios) - meanRatio < thresholds[baselineIndex];
  });
}
// @endif

// @if distance
/**
 * Return whether the sum of the row's squared z-scores is above the threshold for every class.
 * @param {Row} row
 * @returns {boolean}
 */
export function isDistant(row) {
  /** @type {{columns: string[], means: number[][], scales: number[][], maxZScore: number, threshold: number}} */
  const { columns, means, scales, maxZScore, threshold } = DETECTOR;
  const values = columns.map((name) => readNumber(row, name));
  return means.every((classMeans, classIndex) => {
    const zScores = values.map((value, index) =>
      value === null ? 0 : Math.abs(value - classMeans[index]) / scales[classIndex][index],
    );
    return zScores.reduce((sum, zScore) => sum + Math.min(zScore, maxZScore) ** 2, 0) > threshold;
  });
}
// @endif
