// When someone may come back for their next session, as in design/study/sessions.py. Moments are seconds since 1970.

import { Refusal } from "./network.js";
import { fill } from "./pages.js";

const DAY = 86_400;

/** Undefined if there is no trial among them. @param {Entry[]} entries */
export function lastTrialAmong(entries) {
  const last = entries.filter((entry) => entry.kind === "press").at(-1);
  return last && Date.parse(String(last.at)) / 1000;
}

/** @param {number} lastTrial @param {Gap} gap @returns {ReturnWindow} */
export function windowAfter(lastTrial, [least, most]) {
  return { opens: lastTrial + least * DAY, closes: lastTrial + most * DAY };
}

/** @param {ReturnWindow} due */
export function isTooEarly({ opens }) {
  return Date.now() / 1000 < opens;
}

/** @param {ReturnWindow} due */
export function refuseUnlessDue(due) {
  if (isTooEarly(due)) throw new Refusal("too early", due);
  if (Date.now() / 1000 > due.closes) throw new Refusal("too late", due);
}

/** Fill in {earliest} and {latest}, in the study's language and the participant's time zone. @param {string} text @param {ReturnWindow} due */
export function withDates(text, { opens, closes }) {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "full", timeStyle: "short" });
  return fill(fill(text, "earliest", format.format(1000 * opens)), "latest", format.format(1000 * closes));
}
