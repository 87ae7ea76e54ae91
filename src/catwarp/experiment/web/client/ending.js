/** The session ends here, with one of the study's texts. */
export class Ending extends Error {
  /** @param {TextName} text */
  constructor(text) {
    super(text);
    this.text = text;
  }
}
