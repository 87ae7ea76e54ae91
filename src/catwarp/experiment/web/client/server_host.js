// The host `catwarp serve`.

import { Refusal } from "./network.js";

const WORTH_ANOTHER_TRY = ["too often", "too slow", "cannot save"];

/** @implements {Host} */
export class ServerHost {
  name = "catwarp";

  async open() {
    return Object.fromEntries(new URLSearchParams(location.search));
  }

  /** @param {Newcomer} newcomer */
  prospectsOf({ arrival }) {
    return post("api/place", { arrival }, arrival.token, "has_place");
  }

  /** @param {Visit} visit @param {string} revision */
  join({ arrival, place, previous }, revision) {
    const joining = { arrival, is_resuming: Boolean(place), revision, previous: previous?.place };
    return post("api/join", joining, arrival.token);
  }

  /** @param {Parcel} parcel */
  send({ arrival, entries }) {
    return post("api/entries", { entries }, arrival.token);
  }

  /** @param {string} link */
  leave(link) {
    if (link) location.assign(link);
  }
}

/**
 * A proxy's page counts only if it refuses the size.
 * @param {string} path @param {object} content @param {string} token @param {string} expected A field of catwarp's reply.
 */
async function post(path, content, token, expected = "saved") {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Catwarp-Token": token },
    body: JSON.stringify(content),
    signal: AbortSignal.timeout(20_000),
  });
  const reply = await response.json().catch(() => (response.status === 413 ? { refused: "too large" } : {}));
  if (reply.refused && !WORTH_ANOTHER_TRY.includes(reply.refused))
    throw new Refusal(reply.refused, reply.closes && reply);
  if (reply[expected] === undefined) throw new Error(reply.refused ?? "The reply is not catwarp's.");
  return reply;
}
