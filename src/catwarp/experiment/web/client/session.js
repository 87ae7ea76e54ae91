// One run of a session, from its start or from where it was interrupted. It follows experiment/session.py.

import { isRight } from "./answers.js";
import { FormFiller } from "./form.js";
import { BACK, fill, filled } from "./pages.js";
import { NONE, Protocol, startsRest, timingOf } from "./protocol.js";
import { sceneOfExamples, sceneOfRightAnswer, sceneOfTrial } from "./scenes.js";
import { Tally } from "./tally.js";
import { TrialScreen } from "./trial_screen.js";

export class Session {
  /** The last whose trials this run has come to. @type {Stage | null} */
  #stageBegun = null;
  #knowsTheTask = false; // whether this run has had instructions for any trials
  /** The text with which each key was last tried. @type {Map<string, string>} */
  #keyChecks = new Map();

  /**
   * @param {Admission} admission @param {import("./booth.js").Booth} booth
   * @param {import("./painter.js").Painter} painter @param {import("./outbox.js").Outbox} outbox
   */
  constructor({ script, order_seed }, booth, painter, outbox) {
    this.script = script;
    this.seed = order_seed;
    this.booth = booth;
    this.outbox = outbox;
    this.screen = new TrialScreen(booth, painter, script);
    this.filler = new FormFiller(booth);
    this.protocol = new Protocol(script.stages, order_seed, outbox.bookmark);
    this.tally = new Tally(outbox.bookmark);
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
    if (this.script.opening && !this.outbox.entries.some((entry) => entry.kind === "press")) {
      await this.screen.use(this.script.palette);
      await this.screen.page(this.script.opening);
    }
    await this.#runPhases();
    await this.screen.leaveTheTrials();
    await this.screen.use(this.script.palette);
    this.booth.display.showProgress(null);
    if (this.script.closing_question && !this.tally.screenedOut)
      await this.#askForStrategy(this.script.closing_question);
  }

  get hasPhasesLeft() {
    const { screenedOut, questionnairesDone } = this.tally;
    return !screenedOut && (Boolean(this.protocol.trial) || questionnairesDone < this.script.questionnaires.length);
  }

  async #runPhases() {
    while (!this.tally.screenedOut) {
      const { trial } = this.protocol;
      const questionnaire = this.script.questionnaires[this.tally.questionnairesDone];
      if (questionnaire && questionnaire.number < (trial?.stage.number ?? Infinity)) {
        await this.#runQuestionnaire(questionnaire);
      } else if (trial) {
        await this.#leadUpTo(trial);
        await this.#runTrial(trial);
      } else {
        return;
      }
    }
  }

  /** Give one try at it. @param {Questionnaire} questionnaire */
  async #runQuestionnaire(questionnaire) {
    const { form, instructions, number } = questionnaire;
    const { visit } = this.outbox;
    const which = `${number} ${this.tally.missedTries}`;
    if (visit.draft?.which !== which) visit.draft = { which, entered: {} };
    const { entered } = visit.draft;
    /** @type {import("./form.js").Keeper} */
    const keeper = {
      entered,
      store: () => this.outbox.keepVisit(),
      send: (name, value) => this.#note({ kind: "answer", name, entered: value, pastes: this.filler.pastes }),
    };

    await this.screen.leaveTheTrials();
    await this.screen.use(questionnaire.palette);
    this.#showProgress(questionnaire.trials_before);
    if (this.tally.missedTries) await this.screen.page(questionnaire.try_again);
    await this.#leafThrough(instructions);
    while ((await this.filler.fillIn(form, keeper)) === BACK) {
      await this.#leafThrough(instructions, instructions.length - 1);
    }
    this.tally.addTry(
      questionnaire,
      form.questions.every((each) => isRight(each, entered[each.name])),
    );
    this.#note({ kind: "form", stage: number });
    this.#knowsTheTask ||= questionnaire.checks_comprehension && instructions.length > 0;
  }

  /** @param {Form} form */
  async #askForStrategy(form) {
    const { visit } = this.outbox;
    const entered = { strategy: visit.typed ?? "" };
    const store = () => {
      visit.typed = entered.strategy;
      this.outbox.keepVisit();
    };
    await this.filler.fillIn(form, {
      entered,
      store,
      send: (_, text) => this.#note({ kind: "text", text, pastes: this.filler.pastes }),
    });
  }

  /** Whatever pages come before a trial. @param {Trial} trial */
  async #leadUpTo(trial) {
    const { stage, placeInStage, number } = trial;
    this.#showProgress(stage.trials_before + placeInStage);
    if (stage !== this.#stageBegun) await this.#instruct(stage);
    else if (startsRest(trial)) await this.screen.page(this.#restOf(stage));
    const check = stage.attention_checks[placeInStage];
    if (!check || this.tally.lastCheckedTrial === number) return;
    const { name } = await this.screen.page(check.page);
    this.tally.lastCheckedTrial = number;
    if (name !== check.digit) this.tally.failedAttention += 1;
    this.#note({ kind: "attention", key: name });
  }

  /** @param {Stage} stage */
  #restOf({ rest, rest_with_accuracy }) {
    return this.tally.scoredSinceRest ? filled(rest_with_accuracy, "accuracy", this.tally.percentSinceRest) : rest;
  }

  /** @param {Stage} stage */
  async #instruct(stage) {
    await this.screen.use(stage.palette);
    await this.#leafThrough(this.#knowsTheTask ? stage.instructions : stage.latest_instructions);
    for (const page of stage.key_checks) {
      if (this.#keyChecks.get(page.keys[0]) === page.text) continue;
      this.booth.keyboard.learn(await this.screen.page(page));
      this.#keyChecks.set(page.keys[0], page.text);
    }
    this.#stageBegun = stage;
    this.#knowsTheTask = true;
  }

  /** @param {Instruction[]} instructions */
  async #leafThrough(instructions, start = 0) {
    for (let place = start; place < instructions.length; ) {
      const { page, examples } = instructions[place];
      const { name } = await this.screen.page(page, examples && sceneOfExamples(examples, this.script));
      place += name === BACK ? -1 : 1;
    }
  }

  /** @param {number} trialsDone */
  #showProgress(trialsDone) {
    if (this.script.show_progress) this.booth.display.showProgress(trialsDone / this.script.max_trials);
  }

  /** The response is noted at once, and the rest as it happens. @param {Trial} trial */
  async #runTrial(trial) {
    const { stage, number, item, feedback } = trial;
    const { visit } = this.outbox;
    const timing = timingOf(trial, this.seed);
    const wasSeenBefore = visit.shownTrial === number;
    const press = await this.screen.present({
      scene: sceneOfTrial(trial, this.seed, this.script, this.outbox.entries),
      caption: stage.captions.at(stage.teaches ? feedback : trial.category) ?? "",
      buttons: stage.buttons,
      timing,
      onShown: () => {
        visit.shownTrial = number;
        visit.scale = this.booth.scale;
        this.outbox.keepVisit();
      },
    });
    const choice = press.key ? stage.keys.indexOf(press.key) : NONE;
    this.protocol.answer(choice);
    this.tally.addTrial(trial, choice);
    this.#note({
      kind: "press",
      trial: number,
      item,
      feedback,
      ...press,
      interrupted: wasSeenBefore ? 1 : press.interrupted,
    });

    if (choice !== NONE && stage.confidence_buttons.length > 0) {
      const rating = await this.screen.rate(stage.confidence, stage.confidence_buttons);
      this.#note({ kind: "confidence", trial: number, ...rating });
    }
    const durations = await this.#acknowledge(trial, choice, timing);
    if (this.script.reports_durations) this.#note({ kind: "durations", trial: number, ...durations });
  }

  /** @param {Trial} trial @param {number} choice @param {Timing} timing */
  #acknowledge(trial, choice, timing) {
    const { stage, feedback } = trial;
    if (choice === NONE || feedback === NONE) {
      const isTooSlow = choice === NONE && stage.buttons.length > 0;
      return this.screen.acknowledge(isTooSlow ? (stage.too_slow.at(feedback) ?? "") : "", timing.feedback, 0);
    }
    const message = (choice === trial.rewarded ? stage.correct : stage.wrong)[feedback];
    return this.screen.acknowledge(
      stage.points ? fill(message, "total", this.tally.points) : message,
      timing.feedback,
      timing.feedback_delay,
      sceneOfRightAnswer(trial, this.seed, this.script),
    );
  }

  /** Every entry says where the session then stood. @param {{ kind: string, [field: string]: unknown }} fields */
  #note(fields) {
    const { untrustedEvents } = this.booth.keyboard;
    this.outbox.bookmark = [...this.protocol.bookmark, ...this.tally.bookmark];
    this.outbox.add(untrustedEvents ? { ...fields, untrusted_events: untrustedEvents } : fields);
  }
}
