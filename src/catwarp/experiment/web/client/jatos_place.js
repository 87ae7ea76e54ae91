// A participant's place on JATOS. It is claimed in the batch session, where a write fails if someone else has written
// since our last read. That session comes over a web socket, which can be blocked or drop; it then looks empty.

import { sleep } from "./clock.js";
import { persistently, Refusal } from "./network.js";
import { uniform } from "./random.js";
import { refuseUnlessDue, windowAfter } from "./returning.js";

const FOR_GOOD = 9e15;
const CLAIMING_SECONDS = 8; // after which someone takes part without knowing who else has
const SETTLING_SECONDS = 35; // in which jatos.js tries four times to open the socket again

export class JatosPlace {
  /** As it ought to stand in the batch session. @type {Claim} */
  claim = { token: "", cell: 0, ticket: 0, until: 0 };
  /** As it was last seen there. @type {Claim | undefined} */
  #written;
  #writing = Promise.resolve();
  #name = ""; // of the claim. A practice run has none
  #idleTime = 0;
  /** @type {Places} */
  #places = { idle_minutes: 0, exits: [], gaps: [], keeps_absentees: false, attention_limit: null, cells: [] };

  /** A batch session that cannot be reached looks as if it had room. @param {Newcomer} newcomer @param {Places} places */
  static prospectsOf(newcomer, places) {
    const claims = allClaims();
    const is_back = Boolean(taskToFollow(newcomer, places));
    const hasRoom = Math.max(...lackingIn(places.cells, Object.values(claims))) > 0;
    return { has_place: is_back || hasRoom || digest(newcomer.arrival.id) in claims, is_back };
  }

  /** Return to the visit's place, or claim a new one. @param {Visit} visit @param {Places} places */
  async take(visit, places) {
    const { arrival, place, ticket = 0, previous } = visit;
    const token = digest(arrival.token);
    this.#places = places;
    this.#idleTime = 60_000 * places.idle_minutes;
    this.#name = arrival.practice === null ? digest(arrival.id) : "";
    if (place) {
      const earlier = allClaims()[this.#name];
      this.#written = earlier?.token === token ? earlier : undefined;
      this.claim = { until: 0, ...this.#written, token, ...seatOf(place, ticket, places) };
    } else if (this.#name) {
      this.claim = await this.#claimAfresh(token, visit);
    } else if (previous) {
      this.claim = this.#claimAfter(seatOf(previous.place, previous.ticket, places), token);
    } else {
      this.claim = { token, cell: anyOf([...places.cells.keys()]), ticket, until: 0 };
    }
    return this.claim;
  }

  /** Those of the present task and of the person's next. */
  get sessions() {
    return sessionsAt(this.claim, this.#places);
  }

  renew() {
    if (this.claim.until < Date.now() + 0.9 * this.#idleTime) this.note({ until: Date.now() + this.#idleTime });
  }

  /** Every trial of the task is answered. @param {number} [lastTrial] When, if that is news. */
  keepAfterTask(lastTrial) {
    const { session, next } = this.sessions;
    if (next && lastTrial && lastTrial !== this.claim.last_trial) this.note({ last_trial: lastTrial });
    if (next === session) return this.renew();
    let until = FOR_GOOD;
    if (next && !this.#places.keeps_absentees)
      until = 1000 * windowAfter(this.claim.last_trial ?? 0, this.#places.gaps[session - 1]).closes;
    if (this.claim.until !== until) this.note({ until });
  }

  giveUp() {
    if (this.claim.until !== FOR_GOOD) this.note({ until: 0 });
  }

  /** It is written in the background, so as not to hold up the answers. @param {Partial<Claim>} news */
  note(news) {
    this.claim = { ...this.claim, ...news };
    if (this.#name) this.#writing = this.#writing.then(() => persistently(() => this.#write(this.claim)));
  }

  /** Wait for the last write, unless the batch session has never been reached. */
  async settled() {
    if (this.#written) await Promise.race([this.#writing, sleep(SETTLING_SECONDS)]);
  }

  /** @param {Seat} before Of the task before. @param {string} token @returns {Claim} */
  #claimAfter({ cell, ticket, position = 1 }, token) {
    const seat = { cell, ticket, position: position + 1 };
    const isKept = this.#places.keeps_absentees && sessionsAt(seat, this.#places).session > 1;
    return { token, ...seat, until: isKept ? FOR_GOOD : Date.now() + this.#idleTime };
  }

  /** @param {string} token @param {Visit} visit @returns {Promise<Claim>} */
  async #claimAfresh(token, visit) {
    const { cells, gaps } = this.#places;
    const giveUpAt = Date.now() + 1000 * CLAIMING_SECONDS;
    for (;;) {
      const claims = allClaims();
      const earlier = claims[this.#name];
      this.#written = earlier;
      const before = earlier?.token === token ? undefined : taskToFollow(visit, this.#places);
      if (before) {
        this.claim = this.#claimAfter(before, token);
        this.note({}); // in the background, since nobody else can take this place
        return this.claim;
      }
      if (earlier && earlier.token !== token) throw new Refusal("other browser");
      const claim = earlier ?? {
        token,
        until: Date.now() + this.#idleTime,
        ...freePlace(cells, Object.values(claims)),
      };
      try {
        await this.#write(claim);
        return claim;
      } catch {
        // Someone who is back for a later session would be taken for new.
        if (Date.now() > giveUpAt && gaps.length > 0) throw new Refusal("not reached");
        // Any ticket, since few may be free for all who come this way. Their next entry renews the claim.
        if (Date.now() > giveUpAt) return { ...claim, ticket: anyOf([...cells[claim.cell].tickets.keys()]), until: 0 };
        await sleep(0.3 * Math.random());
      }
    }
  }

  /** @param {Claim} claim */
  async #write(claim) {
    const stored = allClaims()[this.#name];
    const tasksAhead = (stored?.position ?? 1) - (claim.position ?? 1);
    const wasFinishedElsewhere = tasksAhead > 0 || (tasksAhead === 0 && stored?.is_finished); // as in a newer tab
    if (claim === this.#written || wasFinishedElsewhere) return;
    await jatos.batchSession.set(this.#name, claim);
    this.#written = claim;
  }
}

function allClaims() {
  return jatos.batchSession.getAll() ?? {};
}

/** @param {Place} place @param {number | undefined} ticket @param {Places} places @returns {Seat} */
function seatOf({ cell, position }, ticket, { cells }) {
  return { cell: cells.findIndex(({ name }) => name === cell), ticket: ticket ?? 0, position };
}

/** @param {Seat} seat @param {Places} places @returns {{ session: number, next?: number }} */
function sessionsAt({ cell, position = 1 }, { cells }) {
  const [session, next] = cells[cell].sessions.slice(position - 1);
  return { session, next };
}

/**
 * This person's latest task, if they may begin another in any browser. It refuses one that is not due. As in reception.py.
 * @param {Newcomer} newcomer @param {Places} places @returns {Seat | undefined}
 */
function taskToFollow({ arrival, previous }, places) {
  /** @type {(Seat & Partial<Claim>) | undefined} */
  let latest = allClaims()[digest(arrival.id)];
  if (previous && (previous.place.position ?? 1) >= (latest?.position ?? 1))
    latest = { ...seatOf(previous.place, previous.ticket, places), last_trial: previous.lastTrial, is_finished: true };
  if (!latest?.last_trial || latest.screened_out) return undefined;
  const { session, next } = sessionsAt(latest, places);
  if (next === session) return latest.is_finished ? latest : undefined;
  refuseUnlessDue(windowAfter(latest.last_trial, places.gaps[session - 1]));
  return latest;
}

/** How many people each cell lacks. @param {Places["cells"]} cells @param {Claim[]} claims */
function lackingIn(cells, claims) {
  const current = claims.filter((claim) => claim?.until > Date.now());
  return cells.map(({ wanted }, cell) => wanted - current.filter((claim) => claim.cell === cell).length);
}

/** In the cell that lacks most. @param {Places["cells"]} cells @param {Claim[]} claims */
function freePlace(cells, claims) {
  const lacking = lackingIn(cells, claims);
  const most = Math.max(...lacking);
  if (most <= 0) throw new Refusal("full");
  const cell = anyOf([...lacking.keys()].filter((each) => lacking[each] === most));
  const inCell = claims.filter((claim) => claim?.cell === cell);
  return { cell, ticket: freeTicket(cells[cell].tickets.length, inCell) };
}

/** At random, or the archive would show who came when. @param {number} nTickets @param {Claim[]} claims */
function freeTicket(nTickets, claims) {
  const uses = Array(nTickets).fill(0);
  for (const { ticket } of claims) uses[ticket % nTickets] += 1;
  const fewest = Math.min(...uses);
  return anyOf([...uses.keys()].filter((ticket) => uses[ticket] === fewest));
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
