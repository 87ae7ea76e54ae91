// The timing of each trial, as experiment/lab/trial_screen.py does it in the lab.

import { dueAfter, frame, framesLate, isDue, secondsBetween } from "./clock.js";

const KEY_DELAY = 10; // the milliseconds that a press can take to be reported
const CROSS_ROOM_CM = 1;

/** @typedef {{ shapes: Shape[], caption: string, keys: string[], timing: Timing, onShown: () => void }} View */

export class TrialScreen {
  #started = performance.now();
  /** @type {number | null} */
  #blankSince = null;
  /** @type {{ since: number, due: number } | null} */
  #feedback = null;
  #droppedFrames = 0; // since the last response
  // The moments of the latest trial.
  #onset = 0;
  /** Null while its stimulus shows. @type {number | null} */
  #offset = null;
  #answeredAt = 0;
  #lastKey = 0;

  /** @param {import("./booth.js").Booth} booth @param {import("./painter.js").Painter} painter @param {Script} script */
  constructor(booth, painter, script) {
    this.booth = booth;
    this.display = booth.display;
    this.keyboard = booth.keyboard;
    this.painter = painter;
    this.script = script;
  }

  /** @param {Palette} palette */
  async use(palette) {
    if (JSON.stringify(palette) === JSON.stringify(this.display.palette)) return;
    await this.endFeedback();
    this.display.use(palette);
    this.#blankSince = null;
  }

  /** @param {string} text @param {string[]} keys */
  async page(text, keys) {
    await this.endFeedback();
    this.#blankSince = null;
    return this.booth.page(text, keys);
  }

  /**
   * Let the feedback, the blank and the cross run out, then show the item until a key or the deadline.
   * Returns the trial's columns.
   * @param {View} view
   */
  async present(view) {
    const feedback_before = await this.endFeedback();
    for (let interrupted = 0; ; interrupted = 1) {
      const durations = await this.#leadUpTo(view);
      view.onShown();
      const press = await this.#awaitResponse(view);
      if (press === "interrupted") continue;
      this.#answeredAt = press?.moment ?? performance.now();
      this.#lastKey = this.#answeredAt;
      const columns = {
        key: press?.name ?? null,
        rt: press ? secondsBetween(this.#onset, press.moment) : null,
        onset: secondsBetween(this.#started, this.#onset),
        dropped_frames: this.#droppedFrames,
      };
      this.#droppedFrames = 0;
      return { ...columns, ...durations, feedback_before, interrupted };
    }
  }

  /** Replace the item with a question, until it is answered. @param {string} question @param {string[]} keys */
  async rate(question, keys) {
    for (;;) {
      const shown = await frame();
      this.display.say(question);
      this.#offset ??= shown;
      this.keyboard.listen(keys, shown);
      const press = await this.booth.nextPress();
      if (press) {
        this.#lastKey = press.moment;
        return { key: press.name, rt: secondsBetween(shown, press.moment) };
      }
      await this.booth.pauseIfInterrupted();
    }
  }

  /**
   * Show the feedback, or else the blank, `delay` seconds after the last key. Does not wait for its end.
   * @param {string} message @param {number} seconds @param {number} delay
   */
  async acknowledge(message, seconds, delay) {
    let shown = await frame();
    if (delay) {
      this.display.clear();
      this.#offset ??= shown;
      shown = await this.#frameDueAt(this.#lastKey + 1000 * delay);
    }
    // Feedback that nobody can see would be recorded as seen.
    if (message && (await this.booth.pauseIfInterrupted())) shown = await frame();
    this.display.say(message);
    if (message) this.#feedback = { since: shown, due: shown + 1000 * seconds };
    else this.#blankSince = shown;
    return {
      stimulus_duration: secondsBetween(this.#onset, this.#offset ?? shown),
      feedback_delay: secondsBetween(this.#answeredAt, shown),
    };
  }

  /** Let any feedback run out. Returns how long it showed. */
  async endFeedback() {
    if (!this.#feedback) return null;
    const { since, due } = this.#feedback;
    this.#feedback = null;
    this.#blankSince = await this.#frameDueAt(due);
    this.display.clear();
    return secondsBetween(since, this.#blankSince);
  }

  /** Show the blank, the cross and the stimulus. Returns how long the first two lasted. @param {View} view */
  async #leadUpTo(view) {
    const { blank, fixation } = view.timing;
    for (;;) {
      if (await this.booth.pauseIfInterrupted()) this.#blankSince = null;
      const blankSince = this.#blankSince ?? (await frame());
      this.#blankSince = null;
      this.display.clear();
      this.#paintUnseen(view);
      const blankEnd = await this.#frameDueAt(dueAfter(blankSince, blank));
      let onset = blankEnd;
      if (fixation) {
        this.display.cross.hidden = false;
        onset = await this.#frameDueAt(blankEnd + 1000 * fixation);
      }
      if (this.booth.interruption) continue;
      this.display.cross.hidden = true;
      this.display.stimulus.hidden = false;
      this.display.addCaption(view.caption);
      this.keyboard.listen(view.keys, onset);
      this.#onset = onset;
      this.#offset = null;
      return {
        blank_before: secondsBetween(blankSince, blankEnd),
        fixation_before: fixation ? secondsBetween(blankEnd, onset) : null,
      };
    }
  }

  /** The canvas is as wide as the page, because the width of words depends on the font. @param {View} view */
  #paintUnseen(view) {
    const { display } = this;
    const { scale } = this.booth;
    const [width, height] = this.script.room_cm;
    const hasWords = view.shapes.some(({ shape }) => shape === "word");
    display.place(display.stimulus, hasWords ? innerWidth * devicePixelRatio : width * scale, height * scale);
    this.painter.paint(display.stimulus, view.shapes, scale, display.palette);
    display.place(display.cross, CROSS_ROOM_CM * scale, CROSS_ROOM_CM * scale);
    this.painter.paint(display.cross, this.script.cross, scale, display.palette);
  }

  /** Null once the time is up. @param {View} view */
  async #awaitResponse({ timing, keys }) {
    const deadline = this.#onset + 1000 * (timing.deadline || Infinity);
    const hideAt = this.#onset + 1000 * (timing.stimulus || Infinity);
    for (;;) {
      const moment = await Promise.race([frame(), this.keyboard.changed()]);
      const press = this.keyboard.take();
      if (press) return press.moment <= deadline ? press : null;
      if (this.booth.interruption) return "interrupted";
      if (moment === undefined) continue;
      if (this.#offset === null && isDue(moment, hideAt)) {
        this.#droppedFrames += framesLate(moment, hideAt);
        this.#offset = moment;
        this.display.stimulus.hidden = true;
        if (keys.length === 0) {
          this.display.clear();
          return null;
        }
      }
      if (moment >= deadline + KEY_DELAY) return null;
    }
  }

  /** @param {number} due */
  async #frameDueAt(due) {
    let moment = await frame();
    while (!isDue(moment, due)) moment = await frame();
    if (!this.booth.interruption) this.#droppedFrames += framesLate(moment, due);
    return moment;
  }
}
