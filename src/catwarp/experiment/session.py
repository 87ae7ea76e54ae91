"""A person's way through the protocol: the screens around their trials, and what the record gets when."""

import html
from collections.abc import Callable

from catwarp.data.records import now
from catwarp.design.materials import Materials, Trial
from catwarp.design.phases.attention import attention_checks
from catwarp.design.phases.schedule import Stage
from catwarp.design.presentation import session_pages as pages
from catwarp.design.presentation.documents import copy_to_keep
from catwarp.design.presentation.pages import BACK, Page
from catwarp.design.presentation.prompts import Prompts, prompts_by_stage
from catwarp.design.presentation.questions import Entered
from catwarp.design.presentation.scenes import Scenes
from catwarp.design.sitting import Sitting
from catwarp.design.study.sessions import Window
from catwarp.experiment.lab_trial import LabTrial
from catwarp.experiment.markers.sending import Markers
from catwarp.experiment.questionnaires import Questionnaire, questionnaire_due
from catwarp.experiment.saving import persist
from catwarp.experiment.screen import Screen, Stopped
from catwarp.experiment.session_files import SessionFiles
from catwarp.experiment.standing import as_local_time
from catwarp.files.disk import checksum, write_atomically


class Session:
    """One run of a session, from its start or from where it was interrupted. `client/session.js` follows it."""

    def __init__(
        self,
        materials: Materials,
        sitting: Sitting,
        files: SessionFiles,
        screen: Screen,
        markers: Markers,
        window_to_return: Callable[[], Window | None],
    ) -> None:
        self.window_to_return = window_to_return  # once this task has ended, if the person is to come back
        self.design = materials.design
        self.text = materials.design.wording
        self.scenes = Scenes(materials)
        self.prompts = prompts_by_stage(materials.design)
        self.sitting = sitting
        self.files = files
        self.record = files.record
        self.screen = screen
        self.markers = markers
        self.stage_begun: int | None = None  # the last whose trials this run has come to
        self.knows_the_task = False  # whether this run has had instructions for any trials
        self.key_checks: dict[str, str] = {}  # the text with which each key was last tried

    def run(self) -> None:
        if self.text.consent and not self.record.consented:
            self._ask_for_consent()
        task = self.record.task
        if task and not self.files.rows and (opening := pages.next_task_page(*task.part, self.text)):
            self.screen.page(opening)
        self._run_phases()
        self.screen.use(self.design.colours.palette)
        self.screen.show_progress(None)
        if not self.record.is_screened_out and (form := pages.closing_question(self.text)):
            self.screen.fill_in(form, {pages.STRATEGY: self.record.strategy}, self._keep_strategy)
        self.files.seal()
        self.record.come_to_the_end()
        self._save_record()
        self._say_goodbye()

    def _ask_for_consent(self) -> None:
        consent, ticks = self.text.consent, self.text.consent_ticks
        copy = copy_to_keep(consent, ticks, self.text.online.title)
        path = self.files.table.with_name(f"consent-{checksum(copy.encode())[:8]}.html")  # one for each wording
        persist(lambda: write_atomically(path, copy), self.files, self.screen)
        page = pages.consent_page(consent, ticks, self.text)
        page = page._replace(document=f"{page.document}<p>{html.escape(self.text.ask_for_copy)}</p>")
        if self.screen.page(page) != page.keys[0]:
            raise Stopped("declined")
        self.record.consented = now()
        self._save_record()

    def _run_phases(self) -> None:
        while not self.record.is_screened_out:
            trial = self.sitting.due
            if trial is None:  # noted before any last questionnaire, so that quitting that does not cost the trials
                self._note_that_trials_are_over()
            if stage := questionnaire_due(self.design, self.record, trial):
                self._run_questionnaire(stage)
            elif trial:
                self._run_trial(trial)
            else:
                return

    def _note_that_trials_are_over(self) -> None:
        self.markers.flush(self.record.runs[-1])
        self.files.seal()
        self.record.note_outcome(self.design, self.sitting.protocol.outcome)
        self.record.note_score(self.sitting.score)
        self._save_record()

    def _run_questionnaire(self, stage: Stage) -> None:
        """Give one try at a questionnaire."""
        prompts = self.prompts[stage.number]
        questionnaire = Questionnaire(stage, self.record)

        def keep(name: str, entered: Entered) -> None:
            questionnaire.enter(name, entered)
            self._save_record()

        self.screen.use(self.design.colours_in(stage.phase).palette)
        self._show_progress(stage.trials_before)
        if questionnaire.form.earlier_tries:
            self.screen.page(prompts.page(prompts.text.try_again))
        instructions = prompts.instructions
        self._leaf_through(instructions)
        while self.screen.fill_in(prompts.form, questionnaire.entered, keep) == BACK:
            self._leaf_through(instructions, start=len(instructions) - 1)
        questionnaire.hand_in()
        self._save_record()
        self.knows_the_task |= stage.phase.checks_comprehension and bool(instructions)

    def _run_trial(self, trial: Trial) -> None:
        prompts = self.prompts[trial.block.stage]
        self._show_progress(prompts.stage.trials_before + trial.place_in_stage)
        if self.stage_begun != trial.block.stage:
            self._instruct(prompts)
        elif trial.place == 0 and trial.phase.rests_before(trial.block.place):
            self.screen.page(prompts.rest(self.sitting.score.percent_since_rest))
        digit = attention_checks(prompts.stage, prompts.keys, self.record.order_seed).get(trial.place_in_stage)
        if digit and not self.record.was_checked_before(trial.number):
            self.record.note_attention_check(trial.number, digit, self.screen.page(prompts.attention_check(digit)))
            self._save_record()
        choice = LabTrial(self.sitting, trial, prompts, self.scenes, self.files, self.screen, self.markers).run()
        self.sitting.answer(choice)
        if self.markers.note_faults(self.record.runs[-1]):
            self._save_record()

    def _instruct(self, prompts: Prompts) -> None:
        self.screen.use(self.design.colours_in(prompts.phase).palette)
        self._leaf_through(prompts.instructions if self.knows_the_task else prompts.latest_instructions)
        for page in prompts.key_checks:
            if self.key_checks.get(page.keys[0]) != page.text:
                self.key_checks[self.screen.page(page)] = page.text
        self.stage_begun = prompts.stage.number
        self.knows_the_task = True

    def _leaf_through(self, instructions: list[Page], start: int = 0) -> None:
        place = start
        while place < len(instructions):
            page = instructions[place]
            key = self.screen.page(page, self.scenes.of_examples(page.examples))
            place += -1 if key == BACK else 1

    def _show_progress(self, trials_done: int) -> None:
        if self.design.show_progress:
            self.screen.show_progress(trials_done / self.design.schedule.max_trials)

    def _say_goodbye(self) -> None:
        if self.record.is_screened_out:
            self.screen.page(pages.screened_out_page(self.text))
        elif bonus := pages.bonus_page(self.design):
            self.screen.page(bonus.filled(bonus=f"{self.record.bonus:.2f}"))
        if self.record.goes_on:
            return
        if window := self.window_to_return():
            earliest, latest = (as_local_time(moment).replace(" ", "\N{NO-BREAK SPACE}") for moment in window)
            self.screen.page(pages.come_back_page(self.text).filled(earliest=earliest, latest=latest))
            return
        if debrief := pages.debrief_page(self.text):
            self.screen.page(debrief)
        thanks = pages.thanks_page(self.text)
        self.screen.page(thanks._replace(keys=[*thanks.keys, "escape"]))

    def _keep_strategy(self, _: str, typed: Entered) -> None:
        self.record.strategy = str(typed)
        self._save_record()

    def _save_record(self) -> None:
        persist(self.files.save_record, self.files, self.screen)
