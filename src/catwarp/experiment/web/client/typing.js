// The typed answer at the end of a session.

const MAX_CHARACTERS = 5000;
const DRAFT_SECONDS = 5;
const MAX_DRAFTS = 20; // that are sent in one run. The browser itself keeps every change

/**
 * Let the participant type on from where they were, until Enter with Ctrl or Command.
 * @param {import("./booth.js").Booth} booth @param {string} prompt @param {import("./outbox.js").Outbox} outbox
 */
export async function takeText(booth, prompt, outbox) {
  const { display, keyboard } = booth;
  const box = display.answer;
  let pastes = 0;
  let isFinished = false;
  let nDrafts = 0;
  let sent = "";
  const send = () => {
    sent = box.value;
    // Half of a character, as cutting at the limit can leave, is not valid text.
    const text = box.value.slice(0, MAX_CHARACTERS).replace(/\p{Surrogate}/gu, "");
    booth.note?.({ kind: "text", text, pastes });
  };
  const sendDraft = () => {
    if (box.value === sent || nDrafts === MAX_DRAFTS) return;
    nDrafts += 1;
    send();
  };

  box.maxLength = MAX_CHARACTERS;
  box.value = outbox.visit.typed ?? "";
  box.oninput = (event) => {
    if (!event.isTrusted) keyboard.untrustedEvents += 1;
    if (event instanceof InputEvent && /^insertFrom(Paste|Drop)/.test(event.inputType)) pastes += 1;
    outbox.visit.typed = box.value;
    outbox.keepVisit();
  };
  box.onkeydown = (event) => {
    if (event.key === "Tab") event.preventDefault(); // there is nowhere else to go
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault(); // or macOS opens a menu
      isFinished = true;
      keyboard.wake();
    }
  };
  box.onblur = () => setTimeout(() => box.focus());
  const drafts = setInterval(sendDraft, 1000 * DRAFT_SECONDS);

  try {
    while (!isFinished) {
      if (booth.interruption) sendDraft();
      await booth.pauseIfInterrupted();
      display.say(prompt, box);
      keyboard.listen([]);
      box.focus();
      await keyboard.changed();
    }
  } finally {
    clearInterval(drafts);
    send();
  }
}
