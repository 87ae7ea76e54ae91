// The last screens: the bonus, the debriefing, the wait for the host, and the completion code.

import { sleep } from "./clock.js";
import { nameAmong } from "./key_names.js";
import { filledIn } from "./link.js";
import { fill, filled } from "./pages.js";
import { Tally } from "./tally.js";

export const PATIENT_SECONDS = 10; // after which a wait is called a failure
const SECONDS_FOR_A_CODE = 10;
const SECONDS_FOR_DATES = 20;

/** These come while the last answers are sent, so that no outage can keep them back. @param {import("./booth.js").Booth} booth @param {Script} script @param {number[]} bookmark */
export async function debrief(booth, script, bookmark) {
  const tally = new Tally(bookmark);
  if (tally.screenedOut) await booth.page(script.screened_out);
  else if (script.bonus) await booth.page(filled(script.bonus_page, "bonus", tally.bonus(script.bonus).toFixed(2)));
  const isOver = tally.screenedOut || !(script.goes_on || script.come_back);
  if (script.debrief && isOver) await booth.page(script.debrief);
}

/** @param {import("./booth.js").Booth} booth @param {import("./outbox.js").Outbox} outbox */
export async function waitUntilSaved(booth, outbox) {
  const { display, text } = booth;
  display.clear();
  const timers = [
    setTimeout(() => display.say(text.saving), 500),
    setTimeout(() => display.say(text.not_saved, [offerDownload(booth, outbox)]), 1000 * PATIENT_SECONDS),
  ];
  await outbox.emptied();
  timers.forEach(clearTimeout);
}

/** Returns a button for it, and makes the key D do the same. @param {import("./booth.js").Booth} booth @param {import("./outbox.js").Outbox} outbox @returns {Button} */
export function offerDownload(booth, outbox) {
  document.onkeydown = (event) => {
    if (nameAmong(event, ["d"]) && !event.repeat) outbox.download();
  };
  return { key: "d", label: booth.labels.download, action: () => outbox.download() };
}

/**
 * A link takes the participant on by itself, some seconds after the page's end has shown. A code without one waits.
 * @param {import("./booth.js").Booth} booth @param {Script} script @param {import("./outbox.js").Outbox} outbox
 * @param {string} comeBack Stands in for the thanks if there is another session.
 */
export async function sayThanks(booth, { thanks, thanks_seconds }, { exit, visit }, comeBack) {
  const { display, text } = booth;
  const code = exit.code && fill(text.code, "code", fill(exit.code, "id", visit.arrival.id));
  const lines = [text.saved, comeBack || thanks.text, code, exit.link && text.returning];
  const runOut = async () => {
    do await sleep(0.1);
    while (display.hasUnread);
    await sleep(thanks_seconds + (code ? SECONDS_FOR_A_CODE : 0) + (comeBack ? SECONDS_FOR_DATES : 0));
  };
  const leaving = booth.page({ ...thanks, text: lines.filter(Boolean).join("\n\n") });
  await ((code || comeBack) && !exit.link ? leaving : Promise.race([leaving, runOut()]));
  display.showButtons([]);
  return filledIn(exit.link, visit.arrival);
}
