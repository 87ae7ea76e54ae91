// The participant's screen and keyboard: pages of text, full screen, the card, and pauses when they leave.

import { frame, measureRefreshRate, sleep } from "./clock.js";
import { BACK, NEXT, plainPage } from "./pages.js";

const CARD_CM = 8.56;
const USUAL_CARD = 324; // CSS pixels, if there really are 96 to an inch
const SMALLEST_CARD = 120;
const SMALLEST_PAGE = [640, 400]; // CSS pixels, for the text
/** @type {Record<string, number>} */
const ARROW_STEPS = { right: 1, left: -1, up: 10, down: -10 };
const RESIZING_SECONDS = 1;
export const DOUBLE_TAP = 500; // the milliseconds for which a new page ignores clicks, and the keys that turn pages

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
  #measuredOn = currentScreen();
  #wantsFullScreen = false;

  /** @param {import("./display.js").Display} display @param {import("./keyboard.js").Keyboard} keyboard @param {Welcome} welcome */
  constructor(display, keyboard, welcome) {
    this.display = display;
    this.keyboard = keyboard;
    this.text = welcome.text;
    this.labels = welcome.labels;
    this.stopPage = welcome.stop;
    this.needs = welcome.needs;
    addEventListener("blur", () => this.#interrupt("focus"));
    addEventListener("resize", () => this.#checkScreen());
    addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && this.#interrupt("escape"));
    document.addEventListener("visibilitychange", () => document.hidden && this.#interrupt("hidden"));
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || this.#interrupt("full screen"));
  }

  /** Show a page until one of its keys is pressed. It is shown again after a pause. @param {Page} page @param {() => void} [paintExamples] */
  async page(page, paintExamples) {
    for (;;) {
      await this.pauseIfInterrupted();
      paintExamples?.();
      const press = await this.#read(page, Boolean(paintExamples), () => this.nextPress());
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
    await this.#tell(opening);
    await this.#enterFullScreen();
    await this.#measure();
  }

  /** Returns whether there was a pause. */
  async pauseIfInterrupted() {
    this.#checkScreen();
    if (!this.interruption) return false;
    if (this.interruption === "size") {
      // A browser may shrink the page before it says that full screen has ended.
      this.display.clear();
      await sleep(RESIZING_SECONDS);
      if (this.#hasLeftFullScreen()) this.interruption = "full screen";
    }
    // In full screen, the browser keeps Escape for itself.
    const wantsToStop = ["escape", "full screen"].includes(this.interruption) && document.hasFocus();
    if (wantsToStop) {
      if ((await this.#ask(this.stopPage)) === this.stopPage.keys[0]) throw new Quit();
    } else {
      await this.#tell(this.text.paused);
    }
    await this.#enterFullScreen();
    if (this.#screenHasChanged()) await sleep(RESIZING_SECONDS); // the window may still be growing
    if (this.#screenHasChanged()) {
      this.#allowForZoom();
      await this.#measure();
      this.note?.({ kind: "screen", screen: this.screen });
    }
    this.interruption = "";
    return true;
  }

  /** Nothing pauses from here on, until `note` is set again. */
  endRun() {
    this.note = null;
    this.interruption = "";
  }

  /** Whether trials could begin without `setUp`. */
  get isSetUp() {
    return this.screen.width_cm > 0 && !this.#hasLeftFullScreen();
  }

  leaveFullScreen() {
    this.endRun();
    if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
  }

  /** A page that nothing interrupts. @param {Page} page */
  async #ask(page) {
    const press = await this.#read(page, false, () => this.#nextKey());
    return press?.name;
  }

  /** @param {string} text */
  async #tell(text) {
    await this.#ask(plainPage(text, this.labels.next));
  }

  /**
   * Until all of a page has shown, it can be left only by declining or going back. The space bar and any click scroll.
   * @param {Page} page @param {boolean} hasExamples @param {() => Promise<import("./keyboard.js").Press | undefined>} next
   */
  async #read(page, hasExamples, next) {
    const { display } = this;
    const [yes, no] = this.stopPage.keys;
    display.showPage(page, hasExamples);
    this.keyboard.listen([...page.keys, NEXT]);
    let shown = performance.now();
    for (let press = await next(); press; press = await next()) {
      const { name, clicked, moment } = press;
      const mayBeDouble = clicked || page.takes_trial_keys || [NEXT, "return", yes, no].includes(name);
      if (mayBeDouble && moment < shown + DOUBLE_TAP) continue;
      if (page.keys.includes(name) && [no, BACK].includes(name)) return press;
      if (!display.hasUnread) {
        if (page.keys.includes(name) && display.checkTicks(this.text.unticked)) return press;
      } else if (name === NEXT || clicked) {
        display.readOn();
        shown = performance.now();
      }
    }
  }

  async #nextKey() {
    for (;;) {
      const press = this.keyboard.take();
      if (press) return press;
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
      await this.#enterFullScreen(); // they may have left it while they looked for a card
      this.#measuredOn = currentScreen();
      this.display.clear();
      const pixels = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
      const width_cm = Math.round((10 * pixels[0]) / this.scale) / 10;
      const card_was_adjusted = this.#cardWasAdjusted;
      this.screen = { pixels, width_cm, refresh_hz: await measureRefreshRate(), card_was_adjusted };
      if (this.#hasRoom()) return;
      await this.#tell(this.text.too_small);
    }
  }

  /** The card starts at its last size in real pixels, which a zoom does not change. */
  async #matchCard() {
    this.keyboard.listen([...Object.keys(ARROW_STEPS), "return"], performance.now(), true);
    this.display.showCard(this.text.card, [
      { key: "down", label: this.labels.narrower },
      { key: "left", label: "−" },
      { key: "right", label: "+" },
      { key: "up", label: this.labels.wider },
      { key: "return", label: this.labels.next },
    ]);
    for (let key = ""; key !== "return"; key = (await this.#nextKey()).name) {
      if (key) this.#cardWasAdjusted = true;
      const before = this.scale ? (this.scale * CARD_CM) / devicePixelRatio : USUAL_CARD;
      const width = Math.max(SMALLEST_CARD, Math.min(before + (ARROW_STEPS[key] ?? 0), innerWidth));
      this.display.card.style.width = `${width}px`;
      this.scale = (width * devicePixelRatio) / CARD_CM;
    }
  }

  /** Safari's zoom leaves `devicePixelRatio` alone, so a centimetre then has another number of its pixels. */
  #allowForZoom() {
    const [before, now] = [this.#measuredOn, currentScreen()];
    if (before.monitor === now.monitor && before.isFull && now.isFull) this.scale *= now.width / before.width;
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
    const { monitor, width } = currentScreen();
    return monitor !== this.#measuredOn.monitor || width !== this.#measuredOn.width || !this.#hasRoom();
  }

  #hasLeftFullScreen() {
    return this.#wantsFullScreen && !document.fullscreenElement;
  }

  #checkScreen() {
    // Leaving full screen resizes the page too, and is reported as that.
    if (this.note && !this.#hasLeftFullScreen() && this.#screenHasChanged()) this.#interrupt("size");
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
function currentScreen() {
  const monitor = [devicePixelRatio, screen.width, screen.height].join();
  return { monitor, width: innerWidth, isFull: Boolean(document.fullscreenElement) };
}
