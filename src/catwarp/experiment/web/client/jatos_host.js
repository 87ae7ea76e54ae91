// The host JATOS. It stores whatever it is sent, perhaps twice, and `catwarp unpack` sorts that out.

import { Ending } from "./ending.js";
import { JatosPlace } from "./jatos_place.js";
import { fetchJson, Refusal } from "./network.js";
import { lastTrialAmong } from "./returning.js";
import { Tally } from "./tally.js";

/** @implements {Host} */
export class JatosHost {
  name = "JATOS";
  #place = new JatosPlace();
  /** Null in a practice run, which has no way out. @type {Places | null} */
  #places = null;
  /** Of the latest entry. @type {number[]} */
  #bookmark = [];
  /** The last of each earlier task in this session. @type {number[][]} */
  #earlierBookmarks = [];
  #nStages = 0;

  /** `onLoad` comes even if JATOS could not say what the link was. @param {string} idParameter */
  async open(idParameter) {
    if (!("jatos" in globalThis)) throw new Ending("not_loaded");
    await new Promise((resolve) => jatos.onLoad(() => resolve(undefined)));
    if (!jatos.urlQueryParameters) throw new Ending("not_loaded");
    const parameters = { ...jatos.urlQueryParameters };
    if (parameters.code === jatos.studyCode) delete parameters.code; // a "Confirm First" link's own, and nobody's ID
    if (idParameter in parameters) return parameters;
    if (jatos.workerType === "Jatos") return { practice: "" }; // the researcher, from JATOS's own pages
    if (jatos.workerType?.startsWith("Personal")) return { participant: `worker-${jatos.workerId}`, ...parameters };
    return parameters;
  }

  /** @param {Newcomer} newcomer */
  async prospectsOf(newcomer) {
    return JatosPlace.prospectsOf(newcomer, await fetchJson("places.json"));
  }

  /** JATOS cannot say what it has, so each visit sends all entries again. @param {Visit} visit */
  async join(visit) {
    /** @type {Places} */
    const places = await fetchJson("places.json");
    const claim = await this.#place.take(visit, places);
    const { cell, ticket, position = 1, saved = 0, bookmark = [], is_finished = false } = claim;
    const { name, version, tickets } = places.cells[cell];
    const { seed, tasks } = tickets[ticket % tickets.length];
    const { order_seed, script: scriptFile } = tasks[position - 1];
    /** @type {Script} */
    const script = await fetchJson(scriptFile);
    this.#places = visit.arrival.practice === null ? places : null;
    this.#bookmark = bookmark;
    this.#earlierBookmarks = visit.previous?.bookmarks ?? [];
    this.#nStages = script.stages.length;
    return { place: { cell: name, seed, version, position }, order_seed, ticket, script, saved, bookmark, is_finished };
  }

  /** A browser that cannot store its progress keeps that in its claim. @param {Parcel} parcel @param {boolean} isOnlyCopy */
  async send(parcel, isOnlyCopy) {
    const place = this.#place;
    const last = parcel.entries.at(-1);
    if (last) {
      await append(`${JSON.stringify(parcel)}\n`);
      const isFinished = parcel.entries.some((entry) => entry.status === "finished");
      this.#bookmark = last.bookmark;
      if (isOnlyCopy) place.note({ saved: last.n, bookmark: last.bookmark });
      const hasAnsweredAll = last.bookmark[0] === this.#nStages;
      if (new Tally(last.bookmark).screenedOut && !place.claim.screened_out) place.note({ screened_out: true });
      if (hasAnsweredAll) place.keepAfterTask(lastTrialAmong(parcel.entries));
      else if (last.kind === "end") place.giveUp();
      else place.renew();
      if (isFinished) place.note({ is_finished: true });
    }
    return { saved: last?.n ?? 0, ...this.#exit() };
  }

  /** As in online_study.py. @returns {Exit} */
  #exit() {
    if (!this.#places || !this.#place.claim.is_finished) return { link: "", code: "" };
    const { session, next } = this.#place.sessions;
    const exits = this.#places.exits[session - 1];
    const limit = this.#places.attention_limit ?? Infinity;
    const tallies = [...this.#earlierBookmarks, this.#bookmark].map((bookmark) => new Tally(bookmark));
    if (tallies.some((each) => each.screenedOut)) return exits["screened out"];
    if (next === session) return { link: "", code: "" };
    if (tallies.some((each) => each.failedComprehension) && exits["failed comprehension"])
      return exits["failed comprehension"];
    if (tallies.some((each) => each.failedAttention >= limit) && exits["failed attention"])
      return exits["failed attention"];
    return exits.finished;
  }

  /** JATOS redirects only if it hears that the study has ended. @param {string} link */
  async leave(link) {
    await this.#place.settled();
    if (link) {
      setTimeout(() => location.assign(link), 10_000);
      jatos.endStudyAndRedirect(link);
    } else {
      jatos.endStudy();
    }
  }
}

/** jatos.js gives the status only within a sentence. @param {string} text */
async function append(text) {
  try {
    await jatos.appendResultData(text);
  } catch (error) {
    throw /failed: 413\b/.test(String(error)) ? new Refusal("too large") : error;
  }
}
