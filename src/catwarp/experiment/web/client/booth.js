// The participant's screen and keyboard: pages of text, full screen, the card, and pauses when they leave.

import { frame, measureRefreshRate, sleep } from "./clock.js";

const CARD_CM = 8.56;
const USUAL_CARD = 324; // CSS pixels, if there really are 96 to an inch
const SMALLEST_CARD = 120;
const SMALLEST_PAGE = [640, 400]; // CSS pixels, for the text
/** @type {Record<string, number>} */
const ARROW_STEPS = { right: 1, left: -1, up: 10, down: -10 };

/** The participant has pressed Escape, and confirmed it. */
export class Quit extends Error {}

export class Booth {
  /** Why the session must pause, if it must. */
  interruption = "";
  /** Real pixels in a centimetre. */
  scale = 0;
  screen = { pixels: [0, 0], width_cm: 0, refresh_hz: 0, card_was_adjusted: false };
  /** Is told of interruptions and new measurements. Until it is set, nothing pauses. @type {((fields: { kind: string, [field: string]: unknown }) => void) | null} */
  note = null;
  #cardWasAdjusted = false; // in this run
  #measuredOn = "";
  #wantsFullScreen = false;

  /** @param {import("./display.js").Display} display @param {import("./keyboard.js").Keyboard} keyboard @param {Welcome} welcome */
  constructor(display, keyboard, welcome) {
    this.display = display;
    this.keyboard = keyboard;
    this.text = welcome.text;
    this.needs = welcome.needs;
    addEventListener("blur", () => this.#interrupt("focus"));
    addEventListener("resize", () => this.#checkScreen());
    addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && this.#interrupt("escape"));
    document.addEventListener("visibilitychange", () => document.hidden && this.#interrupt("hidden"));
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || this.#interrupt("full screen"));
  }

  /** Show text until one of `keys` is pressed. It is shown again after a pause. @param {string} text @param {string[]} keys */
  async page(text, keys) {
    for (;;) {
      await this.pauseIfInterrupted();
      this.display.say(text);
      this.keyboard.listen(keys);
      let press = await this.nextPress();
      while (press?.name === "space" && this.display.scrollOn()) press = await this.nextPress();
      if (press) return press;
    }
  }

  /** Undefined if the session is interrupted first. */
  async nextPress() {
    for (;;) {
      const press = this.keyboard.take();
      if (press || this.interruption) return press;
      await this.keyboard.changed();
    }
  }

  /** Full screen and the card. @param {string} opening */
  async setUp(opening) {
    await this.#ask(opening, ["space"]);
    await this.#enterFullScreen();
    await this.#measure();
  }

  /** Returns whether there was a pause. */
  async pauseIfInterrupted() {
    this.#checkScreen();
    if (!this.interruption) return false;
    // In full screen, the browser keeps Escape for itself.
    const wantsToStop = ["escape", "full screen"].includes(this.interruption) && document.hasFocus();
    if (wantsToStop) {
      if ((await this.#ask(this.text.stop, ["y", "n"])) === "y") throw new Quit();
    } else {
      await this.#ask(this.text.paused, ["space"]);
    }
    await this.#enterFullScreen();
    if (this.#screenHasChanged()) {
      await this.#measure();
      this.note?.({ kind: "screen", screen: this.screen });
    }
    this.interruption = "";
    return true;
  }

  leaveFullScreen() {
    this.note = null;
    this.interruption = "";
    if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
  }

  /** A page that nothing interrupts. @param {string} text @param {string[]} keys */
  async #ask(text, keys) {
    this.display.say(text);
    this.keyboard.listen(keys);
    return this.#nextKey();
  }

  async #nextKey() {
    for (;;) {
      const press = this.keyboard.take();
      if (press) return press.name;
      await this.keyboard.changed();
    }
  }

  /** A browser may refuse, and the session then runs in its window. */
  async #enterFullScreen() {
    if (document.fullscreenElement) return;
    this.#wantsFullScreen = false;
    this.display.clear();
    try {
      await Promise.race([document.documentElement.requestFullscreen(), sleep(3)]);
    } catch {
      return;
    }
    this.#wantsFullScreen = Boolean(document.fullscreenElement);
    await sleep(0.3); // for the window to reach its new size
    await frame();
  }

  /** Until the screen has room. It may lack that only because of a zoom, or a slip with the card. */
  async #measure() {
    for (;;) {
      await this.#matchCard();
      this.#measuredOn = screenSignature();
      await this.#enterFullScreen(); // they may have left it while they looked for a card
      this.display.clear();
      const pixels = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
      const width_cm = Math.round((10 * pixels[0]) / this.scale) / 10;
      const card_was_adjusted = this.#cardWasAdjusted;
      this.screen = { pixels, width_cm, refresh_hz: await measureRefreshRate(), card_was_adjusted };
      if (this.#hasRoom()) return;
      await this.#ask(this.text.too_small, ["space"]);
    }
  }

  /** The card starts at its last size in real pixels, which a zoom does not change. */
  async #matchCard() {
    this.display.say(this.text.card);
    this.display.card.hidden = false;
    this.keyboard.listen([...Object.keys(ARROW_STEPS), "return"], performance.now(), true);
    for (let key = ""; key !== "return"; key = await this.#nextKey()) {
      if (key) this.#cardWasAdjusted = true;
      const before = this.scale ? (this.scale * CARD_CM) / devicePixelRatio : USUAL_CARD;
      const width = Math.max(SMALLEST_CARD, Math.min(before + (ARROW_STEPS[key] ?? 0), innerWidth));
      this.display.card.style.width = `${width}px`;
      this.scale = (width * devicePixelRatio) / CARD_CM;
    }
  }

  #hasRoom() {
    const [width, height] = [innerWidth, innerHeight].map((side) => (side * devicePixelRatio) / this.scale);
    const fitsText = innerWidth >= SMALLEST_PAGE[0] && innerHeight >= SMALLEST_PAGE[1];
    return (
      fitsText &&
      width >= this.needs.width_cm &&
      height >= this.needs.height_cm &&
      this.scale >= this.needs.pixels_per_cm
    );
  }

  #screenHasChanged() {
    return screenSignature() !== this.#measuredOn || !this.#hasRoom();
  }

  #checkScreen() {
    // Leaving full screen resizes the page too, and is reported as that.
    const hasLeftFullScreen = this.#wantsFullScreen && !document.fullscreenElement;
    if (this.note && !hasLeftFullScreen && this.#screenHasChanged()) this.#interrupt("size");
  }

  /** @param {string} cause */
  #interrupt(cause) {
    if (!this.note || this.interruption) return;
    this.interruption = cause;
    this.note({ kind: "interruption", cause });
    this.keyboard.wake();
  }
}

/** A zoom or another monitor changes this. */
function screenSignature() {
  return [devicePixelRatio, screen.width, screen.height].join();
}
