// The page's elements. All text is set as text, and never as HTML.

import { directionOf } from "./direction.js";
import { colour } from "./painter.js";

const READABLE_LETTERS = 17; // pixels. A page that is still too long scrolls
const SMALLEST_LETTERS = 6; // for what cannot scroll, such as a trial's question
const LONG_TEXT = 700; // characters

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

export class Display {
  words = byId("words");
  more = byId("more");
  caption = byId("caption");
  card = byId("card");
  cross = /** @type {HTMLCanvasElement} */ (byId("cross"));
  stimulus = /** @type {HTMLCanvasElement} */ (byId("stimulus"));
  answer = /** @type {HTMLTextAreaElement} */ (byId("answer"));
  /** @type {Palette} */
  palette = { background: [1, 1, 1], ink: [0, 0, 0] };
  /** Whether some of the page has not been on the screen yet. */
  hasUnread = false;
  #shownDownTo = 0; // in pixels from the top of the page's text, without a gap
  #isRightToLeft = false;

  /** @param {string} goOn How to see more of a long page. */
  constructor(goOn) {
    this.more.textContent = goOn;
    this.words.tabIndex = -1;
    this.words.addEventListener("scroll", () => this.#noteWhatShows());
    addEventListener("resize", () => this.#noteWhatShows());
  }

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
    for (const element of [this.cross, this.stimulus, this.card, this.answer, this.more]) element.hidden = true;
    this.hasUnread = false;
    this.words.replaceChildren();
    this.words.classList.remove("scrolls");
    this.caption.replaceChildren();
  }

  /** In place of all else, and whole. @param {string} text @param {HTMLElement} [below] What shows under it. */
  say(text, below) {
    this.clear();
    if (below) below.hidden = false;
    this.#write(this.words, text);
  }

  /** The same for a text that may scroll. @param {string} text */
  showPage(text) {
    this.clear();
    this.#write(this.words, text, READABLE_LETTERS);
    if (!overflows(this.words)) return;
    this.hasUnread = true;
    this.#shownDownTo = 0;
    this.more.hidden = false;
    this.words.classList.add("scrolls");
    this.words.focus(); // so that the arrow keys scroll it
    this.#noteWhatShows();
  }

  /** Scroll to the first line that has not shown, with a little of what has. */
  readOn() {
    this.words.scrollTop = this.#shownDownTo - 0.15 * this.words.clientHeight;
    this.#noteWhatShows();
  }

  #noteWhatShows() {
    if (!this.hasUnread) return;
    const { scrollTop, scrollHeight, clientHeight } = this.words;
    if (scrollTop <= this.#shownDownTo) this.#shownDownTo = Math.max(this.#shownDownTo, scrollTop + clientHeight);
    this.hasUnread = this.#shownDownTo < scrollHeight - 2;
    this.more.style.visibility = this.hasUnread ? "" : "hidden"; // it keeps its room, or the text would jump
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
    if (canvas !== this.stimulus) return;
    this.caption.style.top = inCss(down + height / 2);
    this.caption.style.maxHeight = inCss(down - height / 2);
  }

  /** The letters shrink until they fit. @param {HTMLElement} element @param {string} text */
  #write(element, text, smallest = SMALLEST_LETTERS) {
    const lines = text.split("\n").map((line) => {
      const dir = directionOf(line, this.#isRightToLeft);
      return Object.assign(document.createElement("p"), { textContent: line, dir });
    });
    element.replaceChildren(...(text ? lines : []));
    element.classList.toggle("long", text.length > LONG_TEXT);
    element.style.fontSize = "";
    element.scrollTop = 0;
    let size = Number.parseFloat(getComputedStyle(element).fontSize);
    while (overflows(element) && size > smallest) {
      size = Math.max(smallest, 0.9 * size);
      element.style.fontSize = `${size}px`;
    }
  }
}

/** By its last line, because in some fonts the letters reach past their line at any size. @param {HTMLElement} element */
function overflows(element) {
  const end = element.lastElementChild?.getBoundingClientRect().bottom ?? 0;
  return end > element.getBoundingClientRect().bottom + 1;
}
