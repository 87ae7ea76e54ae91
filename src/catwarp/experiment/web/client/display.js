// The page's elements. All text is set as text, and never as HTML.

import { colour } from "./painter.js";

const SMALLEST_LETTERS = 17; // pixels. A page that is still too long scrolls
const LONG_TEXT = 700; // characters

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

export class Display {
  words = byId("words");
  caption = byId("caption");
  card = byId("card");
  cross = /** @type {HTMLCanvasElement} */ (byId("cross"));
  stimulus = /** @type {HTMLCanvasElement} */ (byId("stimulus"));
  answer = /** @type {HTMLTextAreaElement} */ (byId("answer"));
  /** @type {Palette} */
  palette = { background: [1, 1, 1], ink: [0, 0, 0] };
  #isRightToLeft = false;

  /** @param {Lettering} lettering */
  useLettering({ font, is_right_to_left }) {
    document.body.style.fontFamily = `${CSS.escape(font)}, system-ui, sans-serif`;
    this.#isRightToLeft = is_right_to_left;
  }

  /** @param {Palette} palette */
  use(palette) {
    this.palette = palette;
    document.documentElement.style.setProperty("--background", colour(palette.background));
    document.documentElement.style.setProperty("--ink", colour(palette.ink));
  }

  clear() {
    for (const element of [this.cross, this.stimulus, this.card, this.answer]) element.hidden = true;
    this.words.replaceChildren();
    this.words.classList.remove("scrolls");
    this.caption.replaceChildren();
  }

  /** In place of all else. @param {string} text */
  say(text) {
    this.clear();
    this.#write(this.words, text);
    // With the focus, the arrow keys scroll it.
    this.words.tabIndex = -1;
    this.words.scrollTop = 0;
    if (this.words.scrollHeight > this.words.clientHeight) {
      this.words.classList.add("scrolls");
      this.words.focus();
    }
  }

  /** Returns whether there was more to read. */
  scrollOn() {
    const { scrollTop, scrollHeight, clientHeight } = this.words;
    this.words.scrollTop += 0.75 * clientHeight;
    return scrollTop + clientHeight < scrollHeight - 2;
  }

  /** Under the stimulus. @param {string} text */
  addCaption(text) {
    this.#write(this.caption, text);
  }

  /** Over all else, for good. @param {string} text */
  announce(text) {
    const notice = byId("notice");
    notice.hidden = false;
    this.#write(/** @type {HTMLElement} */ (notice.firstElementChild), text);
  }

  /**
   * Centre a canvas on whole real pixels, with the caption under it. That also empties it.
   * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height In real pixels.
   */
  place(canvas, width, height) {
    const inCss = (/** @type {number} */ pixels) => `${pixels / devicePixelRatio}px`;
    const [across, down] = [innerWidth, innerHeight].map((side) => Math.round((side * devicePixelRatio) / 2));
    canvas.width = 2 * Math.ceil(width / 2) + 4;
    canvas.height = 2 * Math.ceil(height / 2) + 4;
    canvas.style.width = inCss(canvas.width);
    canvas.style.height = inCss(canvas.height);
    canvas.style.left = inCss(across - canvas.width / 2);
    canvas.style.top = inCss(down - canvas.height / 2);
    if (canvas === this.stimulus) this.caption.style.top = inCss(down + height / 2);
  }

  /** The letters shrink until they fit. @param {HTMLElement} element @param {string} text */
  #write(element, text) {
    const lines = text.split("\n").map((line) => {
      const isHebrewOrArabic = this.#isRightToLeft && /[\u0590-\u08ff]/.test(line);
      return Object.assign(document.createElement("p"), { textContent: line, dir: isHebrewOrArabic ? "rtl" : "auto" });
    });
    element.replaceChildren(...(text ? lines : []));
    element.classList.toggle("long", text.length > LONG_TEXT);
    element.style.fontSize = "";
    let size = Number.parseFloat(getComputedStyle(element).fontSize);
    while (element.scrollHeight > element.clientHeight && size > SMALLEST_LETTERS) {
      size = Math.max(SMALLEST_LETTERS, 0.9 * size);
      element.style.fontSize = `${size}px`;
    }
  }
}
