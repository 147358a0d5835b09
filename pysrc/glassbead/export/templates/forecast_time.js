// The time of each future period.

/** @typedef {string | number} Time */

/** @type {{step: number, origin: number, cycle: number, slots: number[], day: number, next: number}} */
const GRID = { step: 1, origin: 0, cycle: 1, slots: [0], day: 1, next: 0 }; // @value

/**
 * Return the time of the period that is `offset` after the first one of the forecast.
 * @param {number} offset
 * @returns {Time}
 */
export function formatTime(offset) {
  const index = GRID.next + offset;
  const cycles = Math.floor(index / GRID.slots.length);
  const tick = cycles * GRID.cycle + GRID.slots[index - cycles * GRID.slots.length];
  const time = GRID.origin + tick * GRID.step;
  // @if month
  const day = Math.min(GRID.day, new Date(Date.UTC(1970, time + 1, 0)).getUTCDate());
  return new Date(Date.UTC(1970, time, day)).toISOString().slice(0, 10);
  // @endif
  // @if second
  return new Date(time * 1000).toISOString().slice(0, GRID.step % 86400 ? 19 : 10);
  // @endif
  // @if count
  return time;
  // @endif
}
