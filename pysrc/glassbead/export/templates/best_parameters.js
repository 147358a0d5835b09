// The best parameters of a search.

/** @typedef {Record<string, any>} BestParameters */

/** @type {BestParameters} */
export const best = {}; // @value

/** @type {number} */
export const cost = 0; // @value
