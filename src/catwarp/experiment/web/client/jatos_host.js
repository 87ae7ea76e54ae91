// The host JATOS. It stores whatever it is sent, perhaps twice, and `catwarp unpack` sorts that out.
// Places are claimed in its batch session, where a write fails if someone else has written since our last read.

import { sleep } from "./clock.js";
import { fetchJson, Refusal } from "./network.js";
import { uniform } from "./random.js";

const FOR_GOOD = 9e15;

/** @implements {Host} */
export class JatosHost {
  name = "JATOS";
  /** @type {Places} */
  #places = { idle_minutes: 0, completion_link: "", cells: [] };
  /** @type {Claim | undefined} */
  #claim;
  #hasFinished = false;

  /** @param {string} idParameter */
  async open(idParameter) {
    await new Promise((resolve) => jatos.onLoad(() => resolve(undefined)));
    const parameters = jatos.urlQueryParameters;
    if (idParameter in parameters) return parameters;
    if (jatos.workerType === "Jatos") return { practice: "" }; // the researcher, from JATOS's own pages
    if (jatos.workerType?.startsWith("Personal")) return { participant: `worker-${jatos.workerId}`, ...parameters };
    return parameters;
  }

  /** JATOS cannot say what it has, so each visit sends all entries again. @param {Visit} visit */
  async join(visit) {
    this.#places = await fetchJson("places.json");
    const { cell, ticket, until, saved = 0, bookmark = [] } = await this.#claimFor(visit);
    const { name, version, tickets } = this.#places.cells[cell];
    const { seed, script } = tickets[ticket % tickets.length];
    const place = { cell: name, seed, version };
    this.#hasFinished = until === FOR_GOOD;
    return { place, ticket, script: await fetchJson(script), saved, bookmark, is_finished: this.#hasFinished };
  }

  /** A browser that cannot store its progress keeps that in its claim. @param {Parcel} parcel @param {boolean} isOnlyCopy */
  async send(parcel, isOnlyCopy) {
    const { entries, arrival } = parcel;
    const last = entries.at(-1);
    if (last) {
      await jatos.appendResultData(`${JSON.stringify(parcel)}\n`);
      this.#hasFinished ||= entries.some((entry) => entry.status === "finished");
      const progress = isOnlyCopy ? { saved: last.n, bookmark: last.bookmark } : {};
      const isGettingOld = (this.#claim?.until ?? 0) < Date.now() + 0.9 * this.#idleTime;
      if (this.#hasFinished) await this.#renew(arrival, { ...progress, until: FOR_GOOD });
      else if (last.status === "quit") await this.#renew(arrival, { ...progress, until: 0 });
      else if (isOnlyCopy || isGettingOld)
        await this.#renew(arrival, { ...progress, until: Date.now() + this.#idleTime });
    }
    const link = this.#hasFinished && arrival.practice === null ? this.#places.completion_link : "";
    return { saved: last?.n ?? 0, link };
  }

  /** JATOS redirects only if it hears that the study has ended. @param {string} link */
  leave(link) {
    if (link) {
      setTimeout(() => location.assign(link), 10_000);
      jatos.endStudyAndRedirect(link);
    } else {
      jatos.endStudy();
    }
  }

  get #idleTime() {
    return 60_000 * this.#places.idle_minutes;
  }

  /** @param {Visit} visit @returns {Promise<Claim>} */
  async #claimFor({ arrival, place, ticket = 0 }) {
    const token = digest(arrival.token);
    const until = Date.now() + this.#idleTime;
    const { cells } = this.#places;
    const ownCell = cells.findIndex((cell) => cell.name === place?.cell);
    if (arrival.practice !== null) return { token, cell: place ? ownCell : anyOf([...cells.keys()]), ticket, until };

    const claims = jatos.batchSession.getAll() ?? {};
    const earlier = claims[digest(arrival.id)];
    if (place) {
      this.#claim = earlier?.token === token ? earlier : { token, cell: ownCell, ticket, until: 0 };
    } else if (earlier) {
      if (earlier.token !== token) throw new Refusal("other browser");
      this.#claim = earlier;
    } else {
      const claim = { token, until, ...this.#freePlace(Object.values(claims)) };
      await jatos.batchSession.set(digest(arrival.id), claim);
      this.#claim = claim;
    }
    return this.#claim;
  }

  /** In the cell that lacks most. @param {Claim[]} claims */
  #freePlace(claims) {
    const inCell = (/** @type {number} */ cell) => claims.filter((claim) => claim?.cell === cell);
    const lacking = this.#places.cells.map(
      ({ wanted }, cell) => wanted - inCell(cell).filter((claim) => claim.until > Date.now()).length,
    );
    const most = Math.max(...lacking);
    if (most <= 0) throw new Refusal("full");
    const cell = anyOf([...lacking.keys()].filter((each) => lacking[each] === most));
    return { cell, ticket: inCell(cell).length };
  }

  /** It gives up in the end, so as not to hold up the answers. @param {Arrival} arrival @param {Partial<Claim>} news */
  async #renew(arrival, news) {
    for (let tries = 0; this.#claim && this.#claim.until !== FOR_GOOD && tries < 10; tries++) {
      const claim = { ...this.#claim, ...news };
      try {
        await jatos.batchSession.set(digest(arrival.id), claim);
        this.#claim = claim;
        return;
      } catch {
        await sleep(0.3 * Math.random());
      }
    }
  }
}

/** @param {number[]} choices */
function anyOf(choices) {
  return choices[Math.floor(Math.random() * choices.length)];
}

/** So that no ID is stored in the clear. A page without HTTPS has no `crypto.subtle`. @param {string} text */
function digest(text) {
  let state = 0;
  for (const letter of text.toLowerCase()) state = Math.floor(2 ** 52 * uniform(state, 0, letter.codePointAt(0) ?? 0));
  return `p${state.toString(36)}`;
}
