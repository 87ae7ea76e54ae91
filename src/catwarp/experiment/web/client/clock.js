// Frames and waiting. A moment is in milliseconds, on the clock of `performance.now` and of an event's `timeStamp`.

let frameLength = 1000 / 60;

/**
 * Resolves at the start of the next frame, with its moment. What is changed straight afterwards appears in that frame.
 * After a stall, the frame's own time stamp is stale.
 * @returns {Promise<number>}
 */
export function frame() {
  return new Promise((resolve) => {
    requestAnimationFrame((stamp) => {
      const now = performance.now();
      resolve(now - stamp > frameLength ? now : stamp);
    });
  });
}

/** Whether the frame at `moment` is the nearest to `due`, or later. @param {number} moment @param {number} due */
export function isDue(moment, due) {
  return moment >= due - frameLength / 2;
}

/**
 * A change that falls due between two frames is up to half a frame late, although none was dropped.
 * @param {number} moment @param {number} due
 */
export function framesLate(moment, due) {
  return Math.max(0, Math.floor((moment - due) / frameLength + 0.25));
}

/** When what began at `moment` is due to end. Even 0 seconds take a frame. @param {number} moment @param {number} seconds */
export function dueAfter(moment, seconds) {
  return moment + Math.max(1000 * seconds, frameLength);
}

export async function measureRefreshRate() {
  const lengths = [];
  let last = await frame();
  while (lengths.length < 15) {
    const moment = await frame();
    lengths.push(moment - last);
    last = moment;
  }
  frameLength = Math.max(1, lengths.sort((first, second) => first - second)[7]);
  return Math.round(10_000 / frameLength) / 10;
}

/** @param {number} seconds @returns {Promise<void>} */
export function sleep(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

/** The seconds from one moment to another, as the table has them. @param {number} start @param {number} end */
export function secondsBetween(start, end) {
  return Math.max(0, Math.round(100 * (end - start)) / 100_000);
}

/** The date and time, in UTC. */
export function now() {
  return `${new Date().toISOString().slice(0, 19)}Z`;
}
