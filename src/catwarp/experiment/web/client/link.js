// Who the participant's link says that they are.

import { Ending } from "./ending.js";

const DETAILS = ["STUDY_ID", "SESSION_ID"]; // Prolific's
const PLACEHOLDER = /^(\$?\{.*\}|%.*%|\[.*\]|<.*>)$/; // such as {{%PROLIFIC_PID%}}, which the site should have filled in

/** With a fresh token. @param {Record<string, string>} parameters @param {Welcome} welcome @returns {Arrival} */
export function arrivalBy(parameters, welcome) {
  const byName = new Map(Object.entries(parameters).map(([name, value]) => [name.toLowerCase(), String(value)]));
  const parameter = (/** @type {string} */ name) => {
    const value = byName.get(name.toLowerCase())?.trim().normalize() ?? "";
    return /^(?:[^\p{C}\p{Z}]| ){1,100}$/u.test(value) && !PLACEHOLDER.test(value) ? value : "";
  };
  const practice = byName.get("practice")?.slice(0, 100) ?? null;
  const id = practice === null ? parameter(welcome.id_parameter) || parameter("participant") : "practice";
  if (!id) throw new Ending("no_id");
  const details = Object.fromEntries(DETAILS.filter(parameter).map((name) => [name, parameter(name)]));
  return {
    token: freshToken(),
    id,
    details,
    practice: practice ?? (isPreview(id, details, welcome) ? "preview" : null),
  };
}

/** Each task has one of its own. */
export function freshToken() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** As in study/online.py. @param {string} id @param {Record<string, string>} details @param {Welcome} welcome */
function isPreview(id, details, { preview_ids, prolific_preview }) {
  const isProlifics = Object.entries(prolific_preview).every(([name, pattern]) => details[name]?.match(pattern));
  return isProlifics || preview_ids.includes(id);
}

/** A link back to the recruitment site. @param {string} link @param {Arrival} arrival */
export function filledIn(link, arrival) {
  return link.replaceAll("{id}", encodeURIComponent(arrival.id));
}
