// Asking a host for something over a network that may fail.

import { sleep } from "./clock.js";

/** The answer is no, so trying again would not help. The message is one of the reasons in limits.py. */
export class Refusal extends Error {
  /** @param {string} reason @param {ReturnWindow} [due] For someone who is too early or too late. */
  constructor(reason, due) {
    super(reason);
    this.due = due;
  }
}

/**
 * Try until it works, or is refused. The waits differ, so that a crowd does not return all at once.
 * @template Result @param {() => Promise<Result>} attempt @returns {Promise<Result>}
 */
export async function persistently(attempt) {
  for (let seconds = 0.25; ; seconds = Math.min(2 * seconds, 4)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await sleep(seconds * (0.5 + Math.random()));
    }
  }
}

/** One of the study's own files. @param {string} path */
export async function fetchJson(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(120_000) });
  if (!response.ok) throw new Error(`${path} gave ${response.status}`);
  return response.json();
}
