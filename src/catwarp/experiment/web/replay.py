"""Runs Python's protocol on a browser's entries. That both checks them and gives the table and the record."""

from catwarp.data.session_record import (
    BrowserRecord,
    Interruption,
    OnlineRecord,
    RunRecord,
    ScreenRecord,
    SessionRecord,
)
from catwarp.design.design import Design
from catwarp.design.materials import Materials, Trial
from catwarp.design.phases.attention import attention_checks
from catwarp.design.presentation.prompts import prompts_by_stage
from catwarp.design.sitting import Sitting
from catwarp.experiment.answers import Answer, row_of
from catwarp.experiment.questionnaires import Questionnaire, questionnaire_due
from catwarp.experiment.screen import Durations, Press, Rating
from catwarp.experiment.session_files import csv_line, row_line
from catwarp.experiment.web import entries
from catwarp.experiment.web.limits import MAX_INTERRUPTIONS

NO_MOMENT = 0.0  # only markers need one
ROUNDING = 0.001  # seconds


class Impossible(Exception):
    """The protocol cannot have produced an entry. The message says why."""


class Replay:
    def __init__(self, design: Design, record: SessionRecord, online: OnlineRecord) -> None:
        """Start from `record` as it was before the first entry. It and its part `online` are then filled in."""
        self.design = design
        self.record = record
        self.online = online
        self.materials = Materials(design, record.seed, position=record.position)
        self.lines = [csv_line(self.materials.columns)]  # of the table
        self._prompts = prompts_by_stage(design)
        self._sitting = Sitting(design, record.order_seed)
        self._latest: tuple[Trial, Answer] | None = None  # in this run
        if self.materials.word_of_cue:
            record.words = self.materials.word_of_cue

    @property
    def n_trials(self) -> int:
        return len(self.lines) - 1

    def take(self, entry: entries.Entry) -> None:
        """Apply one entry to the table and the record. After an impossible entry, the table stays as it was."""
        self.online.entries = entry.n
        if self.online.impossible:
            return
        try:
            self._take(entry)
        except Impossible as cause:
            self.online.impossible = f"after trial {self.n_trials}, {cause}"
            self.record.complete = False
            self.record.end_run("failed", entry.at)

    def _take(self, entry: entries.Entry) -> None:
        if self.record.has_ended and not isinstance(entry, entries.PressEntry):
            return
        if isinstance(entry, entries.RunEntry):
            self._begin_run(entry)
            return
        if not self.record.runs:
            raise Impossible("the session had not begun")
        browser = self.record.browsers[-1]
        if entry.untrusted_events > browser.untrusted_events:
            browser.untrusted_events = entry.untrusted_events
        match entry:
            case entries.PressEntry():
                self._add_trial(entry)
            case entries.ConfidenceEntry():
                self._add_confidence(entry)
            case entries.DurationsEntry():
                self._add_durations(entry)
            case entries.InterruptionEntry():
                interruption = Interruption(at=entry.at, trial=self.n_trials + 1, cause=entry.cause)
                browser.interruptions = [*browser.interruptions, interruption][:MAX_INTERRUPTIONS]
            case entries.ScreenEntry():
                browser.later_screens = [*browser.later_screens, _screen_record(entry)][:MAX_INTERRUPTIONS]
            case entries.TextEntry():
                self.record.strategy = entry.text
                browser.pastes = entry.pastes
            case entries.AnswerEntry():
                self._add_answer(entry)
                browser.pastes = entry.pastes
            case entries.FormEntry():
                self._hand_in(entry)
            case entries.AttentionEntry():
                self._add_attention_check(entry)
            case entries.EndEntry():
                self._end_run(entry)

    def _begin_run(self, entry: entries.RunEntry) -> None:
        browser = BrowserRecord(
            agent=entry.agent,
            pixel_ratio=entry.pixel_ratio,
            full_screen=entry.full_screen,
            interruptions=[],
            webdriver=entry.webdriver,
            untrusted_events=entry.untrusted_events,
            pastes=0,
        )
        run = RunRecord(
            started=entry.at,
            status="running",
            first_trial=self.n_trials + 1,
            screen=_screen_record(entry),
            browser=browser,
            software={"catwarp": entry.version},
        )
        if self.record.position == 1:  # a later task has that of the first
            self.record.consented = entry.consented
        self.record.begin_run(run)
        self._latest = None

    def _end_run(self, entry: entries.EndEntry) -> None:
        if entry.status == "quit":
            self.record.end_run("quit", entry.at)
        elif self.record.complete or self.record.is_screened_out:
            self.record.come_to_the_end(entry.at)
        else:
            raise Impossible("the browser said that the session was finished")

    def _questionnaire_due(self) -> Questionnaire:
        stage = questionnaire_due(self.design, self.record, self._sitting.due)
        if stage is None or self.record.is_screened_out:
            raise Impossible("answers came, although no questionnaire was due")
        return Questionnaire(stage, self.record)

    def _add_answer(self, entry: entries.AnswerEntry) -> None:
        questionnaire = self._questionnaire_due()
        if entry.name not in questionnaire.questions:
            raise Impossible("an answer came to a question that was not asked")
        questionnaire.enter(entry.name, entry.entered)

    def _hand_in(self, entry: entries.FormEntry) -> None:
        questionnaire = self._questionnaire_due()
        if entry.stage != questionnaire.form.stage:
            raise Impossible(f"the questionnaire of phase {entry.stage} came")
        questionnaire.hand_in()

    def _digit_due(self) -> str | None:
        """What the attention check asks for that must come before the next trial, if one must."""
        trial = self._sitting.due
        if trial is None or self.record.was_checked_before(trial.number):
            return None
        prompts = self._prompts[trial.block.stage]
        return attention_checks(prompts.stage, prompts.keys, self.record.order_seed).get(trial.place_in_stage)

    def _add_attention_check(self, entry: entries.AttentionEntry) -> None:
        digit = self._digit_due()
        if digit is None:
            raise Impossible("an attention check came that was not due")
        self.record.note_attention_check(self.n_trials + 1, digit, entry.key)

    def _add_trial(self, entry: entries.PressEntry) -> None:
        sitting = self._sitting
        trial = sitting.due
        if trial is None or self.record.is_screened_out:
            raise Impossible("a further trial came, although that was the last")
        self._check_trial(entry, trial)
        self._check_response(entry, trial)
        press = Press(moment=NO_MOMENT, **{name: getattr(entry, name) for name in Press._fields if name != "moment"})
        self.lines.append(b"")
        self._write(trial, Answer(press))
        sitting.answer(self._prompts[trial.block.stage].choice_of(entry.key))
        if sitting.due is None:
            self.record.note_outcome(self.design, sitting.protocol.outcome, entry.at)
            self.record.note_score(sitting.score)

    def _check_trial(self, entry: entries.PressEntry, trial: Trial) -> None:
        if entry.trial != trial.number:
            raise Impossible(f"trial {entry.trial} came")
        if entry.item != trial.item:
            raise Impossible(f"another item came than {self.materials.item_set.names[trial.item]}")
        if entry.feedback != trial.feedback:
            raise Impossible("the feedback was not the design's")
        if questionnaire_due(self.design, self.record, trial) or self._digit_due():
            raise Impossible("a questionnaire or an attention check was skipped")
        if self._latest:
            earlier_trial, earlier = self._latest
            if earlier_trial.phase.confidence and earlier.press.key and not earlier.confidence:
                raise Impossible("the rating of confidence was skipped")
            if entry.onset + ROUNDING < earlier.press.onset + (earlier.press.rt or 0):
                raise Impossible("the next stimulus came before that response")

    def _check_response(self, entry: entries.PressEntry, trial: Trial) -> None:
        keys = self._prompts[trial.block.stage].keys
        deadline = self.design.timing_in(trial.phase).deadline
        if entry.key is None and entry.rt is None:
            if keys and not deadline:
                raise Impossible("a trial timed out that has no deadline")
        elif entry.key not in keys or entry.rt is None:
            raise Impossible("a response came that this phase does not take")
        elif deadline and entry.rt > deadline + ROUNDING:
            raise Impossible("a response came after the deadline")

    def _add_confidence(self, entry: entries.ConfidenceEntry) -> None:
        trial, answer = self._open_trial(entry.trial)
        keys = [button.key for button in self._prompts[trial.block.stage].confidence_buttons]
        if answer.confidence or not answer.press.key or entry.key not in keys:
            raise Impossible("a rating of confidence came that was not asked for")
        self._write(trial, answer._replace(confidence=Rating(entry.key, entry.rt, NO_MOMENT)))

    def _add_durations(self, entry: entries.DurationsEntry) -> None:
        trial, answer = self._open_trial(entry.trial)
        self._write(trial, answer._replace(durations=Durations(entry.stimulus_duration, entry.feedback_delay)))

    def _open_trial(self, number: int) -> tuple[Trial, Answer]:
        if self._latest is None or self._latest[0].number != number or self._latest[1].durations:
            raise Impossible(f"more came for trial {number}, which was not under way")
        return self._latest

    def _write(self, trial: Trial, answer: Answer) -> None:
        row = row_of(answer, trial, self._prompts[trial.block.stage], self.materials, self.record)
        self.lines[-1] = row_line(row, self.materials.columns)
        self._latest = trial, answer


def _screen_record(entry: entries.RunEntry | entries.ScreenEntry) -> ScreenRecord:
    return ScreenRecord(**entry.screen.model_dump(), calibrated=entry.at, keyboard="browser")
