// A participant's way from their link to the completion link. Start reading here.

import { Booth, Quit } from "./booth.js";
import { now, sleep } from "./clock.js";
import { Display } from "./display.js";
import { download } from "./elements.js";
import { Ending } from "./ending.js";
import { debrief, offerDownload, PATIENT_SECONDS, sayThanks, waitUntilSaved } from "./goodbye.js";
import { JatosHost } from "./jatos_host.js";
import { Keyboard } from "./keyboard.js";
import { arrivalBy, filledIn, freshToken } from "./link.js";
import { fetchJson, persistently, Refusal } from "./network.js";
import { Outbox } from "./outbox.js";
import { NEXT, plainPage } from "./pages.js";
import { Painter } from "./painter.js";
import { isTooEarly, lastTrialAmong, windowAfter, withDates } from "./returning.js";
import { ServerHost } from "./server_host.js";
import { Session } from "./session.js";
import { Overtaken, Store } from "./store.js";
import { Tally } from "./tally.js";

/** @type {Record<string, TextName>} */
const TEXT_FOR_REFUSAL = {
  full: "full",
  "no consent": "not_open",
  "other browser": "other_browser",
  "wrong practice link": "no_id",
  "too early": "too_early",
  "too late": "too_late",
  "not reached": "not_loaded",
};
/** @type {Prospects} */
const UNKNOWN = { has_place: true };

const host = document.querySelector('script[src="jatos.js"]') ? new JatosHost() : new ServerHost();
/** @type {Welcome} */
const welcome = await persistently(() => fetchJson("welcome.json"));
const { text } = welcome;
const keyboard = new Keyboard();
const display = new Display(text.go_on, (key, event) => keyboard.click(key, event));
const painter = new Painter();
const booth = new Booth(display, keyboard, welcome);
/** @type {Outbox | undefined} */
let outbox;
let hasEnded = false;

display.useLettering(welcome);
takePart().catch(endWith);

async function takePart() {
  const arrival = arrivalBy(await openHost(), welcome);
  const { store, earlierVisit, entries } = await takeOver(arrival);
  const visit = earlierVisit?.place ? earlierVisit : await greet(earlierVisit ?? { arrival }, !earlierVisit);
  let task = await sitTask(visit, entries, store);
  while (goesOn(task)) task = await sitTask(await visitAfter(task), [], store);
  const { box, script, isFinished, comeBack } = task;
  booth.leaveFullScreen();
  addEventListener("beforeunload", (event) => box.hasUnsent && event.preventDefault());
  if (isFinished) await debrief(booth, script, box.bookmark);
  await waitUntilSaved(booth, box);
  if (arrival.practice !== null) await store.clear(); // so that the link starts a new run
  if (!isFinished) throw new Ending("stopped");
  host.leave(await sayThanks(booth, script, box, comeBack));
}

/** Begin or resume one task, unless it is over already. @param {Visit} visit @param {Entry[]} entries @param {Store} store */
async function sitTask(visit, entries, store) {
  if (hasEnded) throw new Overtaken(); // another tab has taken over, and this one must store nothing
  const box = new Outbox(store, host, visit, entries, endWith);
  outbox = box;
  // Stored before it is sent, so that the same token asks again if the reply is lost.
  if (!visit.place) await store.beginAfresh(visit).catch(withoutStorage);
  const admission = await join(box, store);
  const { script } = admission;
  const wasOver = box.isFinished;
  booth.scale = visit.scale;
  if (!wasOver && !booth.isSetUp) await booth.setUp(`${text.kept}\n\n${text.full_screen}`);
  const isFinished = wasOver || (await sit(admission, box));
  const isScreenedOut = Boolean(new Tally(box.bookmark).screenedOut);
  const lastTrial = lastTrialAmong(box.entries) ?? Date.now() / 1000;
  const next = isScreenedOut ? null : script.come_back;
  const due = next && windowAfter(lastTrial, next.days);
  const comeBack = next && due ? withDates(next.text, due) : "";
  return { box, script, wasOver, isFinished, isScreenedOut, lastTrial, due, comeBack };
}

/** @typedef {Awaited<ReturnType<typeof sitTask>>} EndedTask */

/** Whether another task follows now. A practice run goes through all sessions at once. @param {EndedTask} task */
function goesOn({ box, script, wasOver, isFinished, isScreenedOut, due }) {
  if (!isFinished || isScreenedOut) return false;
  if (!due) return script.goes_on;
  return box.visit.arrival.practice !== null || (wasOver && !isTooEarly(due));
}

/** The host must have all of one task before the next begins. @param {EndedTask} task @returns {Promise<Visit>} */
async function visitAfter({ box, script, wasOver, lastTrial, comeBack }) {
  const { arrival, consented, place, ticket } = box.visit;
  if (!wasOver) await debrief(booth, script, box.bookmark);
  if (!wasOver && comeBack) await booth.page(plainPage(`${comeBack}\n\n${text.go_on}`, welcome.labels.next));
  await waitUntilSaved(booth, box);
  box.close();
  const bookmarks = comeBack ? [] : [...(box.visit.previous?.bookmarks ?? []), box.bookmark];
  const previous = { place: /** @type {Place} */ (place), ticket, lastTrial, bookmarks };
  const newcomer = { arrival: { ...arrival, token: freshToken() }, previous };
  return wasOver ? greet(newcomer, true) : { ...newcomer, consented, scale: booth.scale };
}

/** Returns the parameters of the link. A host that is merely slow can still come. */
async function openHost() {
  const complaint = setTimeout(() => display.say(text.not_loaded), 1000 * PATIENT_SECONDS);
  return host.open(welcome.id_parameter).finally(() => clearTimeout(complaint));
}

/** The newest tab has the session, and tells any other to stop. @param {Arrival} arrival */
async function takeOver(arrival) {
  // Practice starts afresh once the study has been edited.
  const who =
    arrival.practice === null ? `ID ${arrival.id.toLowerCase()}` : `practice ${arrival.practice} ${welcome.revision}`;
  const name = `catwarp ${welcome.identity} ${who}`;
  const tabs = new BroadcastChannel(name);
  tabs.onmessage = () => endWith(new Overtaken());
  tabs.postMessage("mine");
  await sleep(0.2); // for the other tab's last entry to be stored
  const store = await Store.open(name).catch(withoutStorage);
  const [earlierVisit, entries] = await store.read().catch(withoutStorage);
  return { store, earlierVisit, entries };
}

/** All that comes before a place is given. @param {Newcomer} newcomer @param {boolean} isFirstTry @returns {Promise<Visit>} */
async function greet(newcomer, isFirstTry) {
  const { arrival, previous } = newcomer;
  if (!welcome.admits_participants && arrival.practice === null) throw new Ending("not_open");
  // Someone who has asked before may have a place, and not have heard so.
  const { has_place, is_back } = isFirstTry && arrival.practice === null ? await prospectsOf(newcomer) : UNKNOWN;
  if (!has_place) throw new Ending("full");
  const hasOnlyTouch = matchMedia("(pointer: coarse)").matches && !matchMedia("(any-pointer: fine)").matches;
  if (hasOnlyTouch) await booth.page({ text: text.no_keyboard, keys: [NEXT], buttons: [] });
  if (!previous && !is_back) await askForConsent(arrival);
  const consented = now(); // in a later task, the host goes by that of the first
  await booth.setUp(text.full_screen);
  return { arrival, consented, previous, scale: booth.scale };
}

/** If the host is silent, joining will tell. @param {Newcomer} newcomer @returns {Promise<Prospects>} */
function prospectsOf(newcomer) {
  const asked = host.prospectsOf(newcomer).catch((error) => (error?.due ? Promise.reject(error) : UNKNOWN));
  return Promise.race([asked, sleep(3).then(() => UNKNOWN)]);
}

/** @param {Arrival} arrival */
async function askForConsent(arrival) {
  const consent = arrival.practice === null ? welcome.consent : welcome.practice_consent;
  const action = () => download("consent.html", welcome.consent_copy, "text/html");
  const buttons = [...consent.buttons, { key: "", label: welcome.labels.save_copy, action }];
  if ((await booth.page({ ...consent, buttons })).name !== consent.keys[0]) {
    if (welcome.declined_link && arrival.practice === null) location.assign(filledIn(welcome.declined_link, arrival));
    throw new Ending("declined");
  }
}

/** Take a place, or return to it, and send whatever an earlier page left unsent. @param {Outbox} box @param {Store} store */
async function join(box, store) {
  const { visit } = box;
  display.clear();
  const waiting = setTimeout(() => display.say(visit.place ? `${text.kept}\n\n${text.waiting}` : text.waiting), 1000);
  try {
    const admission = await persistently(() => host.join(visit, welcome.revision));
    visit.place = admission.place;
    visit.ticket = admission.ticket;
    box.keepVisit();
    box.start(admission);
    await persistently(() => painter.prepare(admission.script));
    return admission;
  } catch (error) {
    // The consent may have changed while it was being read, or a practice run's files may have been deleted.
    const reason = error instanceof Refusal ? error.message : "";
    if (reason === "revised" || (reason === "unknown session" && visit.arrival.practice !== null)) {
      await store.clear();
      location.reload();
      await sleep(PATIENT_SECONDS);
    }
    throw error;
  } finally {
    clearTimeout(waiting);
  }
}

/** Returns false if the participant stops with more to do in this session. @param {Admission} admission @param {Outbox} box */
async function sit(admission, box) {
  display.useLettering(admission.script);
  const session = new Session(admission, booth, painter, box);
  let hasQuit = false;
  try {
    await session.run(welcome.version);
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
    hasQuit = true;
  }
  // The closing question is not needed to earn the link.
  box.add({ kind: "end", status: session.hasPhasesLeft ? "quit" : "finished" });
  booth.endRun();
  return !(hasQuit && (session.hasPhasesLeft || admission.script.goes_on));
}

/** @returns {never} */
function withoutStorage() {
  throw new Ending("no_storage");
}

/** Whatever was under way is covered, and hears no more keys. @param {unknown} cause */
function endWith(cause) {
  if (hasEnded) return;
  hasEnded = true;
  keyboard.close();
  booth.leaveFullScreen();
  if (cause instanceof Overtaken) {
    outbox?.close();
    display.announce(text.other_tab, [{ key: NEXT, label: welcome.labels.next, action: () => location.reload() }]);
    document.onkeydown = (event) => {
      if (event.key === " ") location.reload();
    };
  } else if (cause instanceof Ending) {
    display.announce(text[cause.text]);
  } else if (cause instanceof Refusal && cause.message in TEXT_FOR_REFUSAL) {
    const words = text[TEXT_FOR_REFUSAL[cause.message]];
    display.announce(cause.due ? withDates(words, cause.due) : words);
  } else {
    const buttons = outbox ? [offerDownload(booth, outbox)] : [];
    display.announce(`${text.trouble}\n\n(${cause instanceof Error ? cause.message : cause})`, buttons);
  }
}
