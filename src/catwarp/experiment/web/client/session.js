// One run of a session, from its start or from where it was interrupted. It follows experiment/session.py.

import { NONE, Protocol, shapesOf, timingOf } from "./protocol.js";
import { TrialScreen } from "./trial_screen.js";
import { takeText } from "./typing.js";

export class Session {
  /** The last whose instructions this run has shown. @type {Stage | null} */
  #instructedStage = null;
  #passedKeyChecks = new Set();

  /**
   * @param {Admission} admission @param {import("./booth.js").Booth} booth
   * @param {import("./painter.js").Painter} painter @param {import("./outbox.js").Outbox} outbox
   */
  constructor({ script, place }, booth, painter, outbox) {
    this.script = script;
    this.seed = place.seed;
    this.booth = booth;
    this.outbox = outbox;
    this.screen = new TrialScreen(booth, painter, script);
    this.protocol = new Protocol(script.stages, place.seed, outbox.bookmark);
  }

  /** @param {string} version Of catwarp. */
  async run(version) {
    this.booth.note = (fields) => this.#note(fields);
    this.#note({
      kind: "run",
      consented: this.outbox.visit.consented,
      version,
      screen: this.booth.screen,
      agent: navigator.userAgent.slice(0, 400),
      pixel_ratio: devicePixelRatio,
      full_screen: Boolean(document.fullscreenElement),
      webdriver: Boolean(navigator.webdriver),
    });
    for (let trial = this.protocol.trial; trial; trial = this.protocol.trial) {
      const { stage } = trial;
      const startsRest = trial.place === 0 && stage.rest_every > 0 && trial.block % stage.rest_every === 0;
      if (stage !== this.#instructedStage) await this.#instruct(stage);
      else if (startsRest) await this.screen.page(stage.rest, ["space"]);
      await this.#runTrial(trial);
    }
    await this.screen.endFeedback();
    await this.screen.use(this.script.palette);
    const question = navigator.platform.startsWith("Mac") ? this.script.strategy_on_mac : this.script.strategy;
    if (question) await takeText(this.booth, question, this.outbox);
  }

  /** @param {Stage} stage */
  async #instruct(stage) {
    await this.screen.use(stage.palette);
    for (const page of this.#instructedStage ? stage.instructions : stage.latest_instructions) {
      await this.screen.page(page, ["space"]);
    }
    for (const [place, key] of [...stage.keys, ...stage.confidence_keys].entries()) {
      const page = stage.key_checks[place];
      if (this.#passedKeyChecks.has(`${key} ${page}`)) continue;
      this.booth.keyboard.learn(await this.screen.page(page, [key]));
      this.#passedKeyChecks.add(`${key} ${page}`);
    }
    this.#instructedStage = stage;
  }

  /** The response is noted at once, and the rest as it happens. @param {Trial} trial */
  async #runTrial(trial) {
    const { stage, number, item, feedback } = trial;
    const { visit } = this.outbox;
    const timing = timingOf(trial, this.seed);
    const wasSeenBefore = visit.shownTrial === number;
    const press = await this.screen.present({
      shapes: shapesOf(trial, this.seed, this.script),
      caption: stage.captions.at(stage.teaches ? feedback : trial.category) ?? "",
      keys: stage.keys,
      timing,
      onShown: () => {
        visit.shownTrial = number;
        visit.scale = this.booth.scale;
        this.outbox.keepVisit();
      },
    });
    const response = stage.asks === "category" && press.key ? stage.keys.indexOf(press.key) : NONE;
    this.protocol.answer(response);
    this.outbox.bookmark = this.protocol.bookmark;
    this.#note({
      kind: "press",
      trial: number,
      item,
      feedback,
      ...press,
      interrupted: wasSeenBefore ? 1 : press.interrupted,
    });

    if (response !== NONE && stage.confidence_keys.length > 0) {
      this.#note({
        kind: "confidence",
        trial: number,
        ...(await this.screen.rate(stage.confidence, stage.confidence_keys)),
      });
    }
    const getsFeedback = response !== NONE && feedback !== NONE;
    let message = "";
    if (getsFeedback) message = (response === feedback ? stage.correct : stage.wrong)[feedback];
    else if (stage.keys.length > 0 && !press.key) message = stage.too_slow.at(feedback) ?? "";
    const durations = await this.screen.acknowledge(message, timing.feedback, getsFeedback ? timing.feedback_delay : 0);
    if (this.script.reports_durations) this.#note({ kind: "durations", trial: number, ...durations });
  }

  /** @param {{ kind: string, [field: string]: unknown }} fields */
  #note(fields) {
    const { untrustedEvents } = this.booth.keyboard;
    this.outbox.add(untrustedEvents ? { ...fields, untrusted_events: untrustedEvents } : fields);
  }
}
