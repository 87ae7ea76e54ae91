"""A person's way through the protocol: the screens they see, and what is saved when."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from catwarp.data.records import Pause, now
from catwarp.design.design import Design
from catwarp.design.items import NONE, ItemSet
from catwarp.design.presentation import feedback_text, response_keys
from catwarp.design.protocol import COHORT_OF_ONE, Block, Protocol
from catwarp.errors import CatwarpError
from catwarp.experiment.screen import Press, Screen, Stopped
from catwarp.experiment.session_files import Row, SessionFiles
from catwarp.plumbing.wording import fill

THANKS_SECONDS = 5.0


class Trial(NamedTuple):
    block: Block
    place: int  # within the block, from 0
    number: int  # within the session, from 1
    item: int
    item_name: str
    feedback: int  # the category to show, or NONE


def unanswered_trials(protocol: Protocol, design: Design, files: SessionFiles) -> Iterator[Trial]:
    """The trials that have no row yet. Add each one's row before asking for the next.

    Resuming is running the protocol again from its start, with the recorded responses for as long as they last.
    """
    for block in protocol.blocks():
        responses = []
        for place, (item, feedback) in enumerate(zip(block.items[0], block.feedback[0], strict=True)):
            number = int(block.trials_done[0]) + place + 1
            trial = Trial(block, place, number, int(item), protocol.item_set.names[item], int(feedback))
            if trial.number > len(files.rows):
                yield trial
            responses.append(_recorded_response(trial, design, files))
        protocol.answer(np.array([responses]))


def check_recorded_rows(design: Design, item_set: ItemSet, files: SessionFiles) -> None:
    """Refuse, before anyone is seated, a table that this design and seed did not produce."""
    protocol = Protocol(design, item_set, files.record.seed, COHORT_OF_ONE)
    next(unanswered_trials(protocol, design, files), None)  # on its way there, it checks every recorded row


def _recorded_response(trial: Trial, design: Design, files: SessionFiles) -> int:
    row = files.rows[trial.number - 1]
    is_that_trial = str(row.get("trial")) == str(trial.number) and row.get("item") == trial.item_name
    if not is_that_trial or row["response"] not in design.categories:
        raise CatwarpError(f"{files.table}, row {trial.number + 1} is not what the session wrote. Restore the file.")
    return design.categories.index(str(row["response"]))


class Session:
    """One run of a session, from its start or from where it was interrupted."""

    def __init__(self, design: Design, item_set: ItemSet, files: SessionFiles, screen: Screen) -> None:
        self.design = design
        self.item_set = item_set
        self.text = design.text
        self.keys = response_keys(design)
        self.files = files
        self.record = files.record
        self.screen = screen
        self.instructed_stage: int | None = None  # the last whose instructions this run has shown

    def run(self) -> None:
        if self.text.consent and not self.record.consented:
            self._ask_for_consent()
        self._run_trials()
        if self.text.strategy:
            prompt = f"{self.text.strategy}\n{self.text.finish_typing}"
            self.screen.take_text(prompt, self.record.strategy, self._keep_strategy)
        self.record.end_run("finished")
        self._save_record()
        self.screen.page(self.text.thanks, ["space", "return", "escape"], THANKS_SECONDS)

    def _ask_for_consent(self) -> None:
        if self.screen.page(f"{self.text.consent}\n\n{self.text.agree}", ["y", "n"]) == "n":
            raise Stopped("declined")
        self.record.consented = now()
        self._save_record()

    def _run_trials(self) -> None:
        protocol = Protocol(self.design, self.item_set, self.record.seed, COHORT_OF_ONE)
        for trial in unanswered_trials(protocol, self.design, self.files):
            block = trial.block
            if self.instructed_stage != block.stage:
                self._instruct(block.stage)
            elif trial.place == 0 and block.phase.rests_before(block.place):
                self._show_page(self.text.rest)
            self._run_trial(trial)
        self.files.seal()
        self.record.complete = True
        self.record.blocks = int(protocol.outcome.training_blocks[0])
        has_criterion = self.design.schedule.has_criterion
        self.record.reached_criterion = bool(protocol.outcome.reached_criterion[0]) if has_criterion else None
        self._save_record()

    def _run_trial(self, trial: Trial) -> None:
        press = self.screen.present(trial.item)
        response = self.keys.index(press.key)
        row = self._row(trial, response, press)
        self._persist(lambda: self.files.append(row))
        if trial.feedback == NONE:
            self.screen.acknowledge("")
        else:
            category = self.design.categories[trial.feedback]
            self.screen.acknowledge(feedback_text(self.design, category, is_correct=response == trial.feedback))
        self._persist(self.files.sync)  # the slow part, while the feedback or the blank shows

    def _instruct(self, stage: int) -> None:
        starts_the_run = self.instructed_stage is None
        pairs = list(zip(self.keys, self.design.categories, strict=True))
        legend = ", ".join(fill(self.text.key_for_category, key=key.upper(), category=name) for key, name in pairs)
        pages = self._latest_instructions(stage) if starts_the_run else self.design.phases[stage - 1].instructions
        for page in pages:
            self._show_page(fill(page, keys=legend))
        if starts_the_run:
            for key, name in pairs:
                self.screen.page(fill(self.text.key_check, key=key.upper(), category=name), [key])
        self.instructed_stage = stage

    def _latest_instructions(self, stage: int) -> tuple[str, ...]:
        """After a break, a phase without instructions of its own borrows those that came before."""
        for phase in reversed(self.design.phases[:stage]):
            if phase.instructions:
                return phase.instructions
        return ()

    def _show_page(self, text: str) -> None:
        self.screen.page(f"{text}\n\n{self.text.go_on}", ["space"])

    def _row(self, trial: Trial, response: int, press: Press) -> Row:
        names = self.design.categories
        category = self.item_set.categories[trial.item]
        return {
            "participant": self.record.participant,
            "source": self.record.source,
            "design": self.design.name,
            "condition": self.record.condition,
            "phase": trial.block.phase.kind,
            "stage": trial.block.stage,
            "block": trial.block.number[0],
            "trial": trial.number,
            "item": trial.item_name,
            **self.item_set.level_columns(trial.item),
            "category": None if category == NONE else names[category],
            "response": names[response],
            "correct": None if category == NONE else int(response == category),
            "feedback": None if trial.feedback == NONE else names[trial.feedback],
            **{name: round(value, 5) if isinstance(value, float) else value for name, value in press._asdict().items()},
            "run": len(self.record.runs),
            "seed": self.record.seed,
            "stream": 0,
        }

    def _keep_strategy(self, typed: str) -> None:
        self.record.strategy = typed
        self._save_record()

    def _save_record(self) -> None:
        self._persist(self.files.save_record)

    def _persist(self, write: Callable[[], None]) -> None:
        """Pause until the data are on disk."""
        while True:
            try:
                write()
                return
            except OSError as error:
                run = self.record.runs[-1]
                run.pauses = [*run.pauses, Pause(at=now(), cause=error.strerror)]
                self.screen.page(
                    "Please fetch the experimenter.\n\nThe data cannot be saved in"
                    f" {self.files.table.parent}: {error.strerror}. No trial is lost. Put that right, then"
                    " press F5 to try again.",
                    ["f5"],
                )
                write = self.files.save_all
