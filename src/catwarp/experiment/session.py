"""A person's way through the protocol: the screens they see, and what is saved when."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np

from catwarp.design.design import Design
from catwarp.design.protocol import Block, run_protocol
from catwarp.errors import CatwarpError
from catwarp.experiment.screen import Press, Screen, Stopped
from catwarp.experiment.session_files import Row, SessionFiles

COHORT_OF_ONE = np.zeros(1, np.int64)  # a cohort of one
THANKS_SECONDS = 5.0


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def fill(template: str, **values: str) -> str:
    """Unlike str.format, this leaves the user's other braces alone."""
    for name, value in values.items():
        template = template.replace(f"{{{name}}}", value)
    return template


class _CaughtUp(Exception):
    pass


class Session:
    """Resuming is running again from the start, with the recorded responses for as long as they last."""

    def __init__(self, design: Design, files: SessionFiles) -> None:
        self.design, self.files, self.record = design, files, files.record
        self.screen: Screen
        self.instructed = 0  # the last stage whose instructions this run has shown

    def check_recorded_rows(self) -> None:
        """Refuse, before anyone is seated, a table that this design and seed did not produce."""

        def stop(block: Block, place: int) -> None:
            raise _CaughtUp

        try:
            run_protocol(self.design, self.record["seed"], COHORT_OF_ONE, lambda block: self._answer(block, stop))
        except _CaughtUp:
            return

    def run(self, screen: Screen) -> None:
        self.screen, text = screen, self.design.text
        if text.consent and not self.record.get("consented"):
            if screen.page(f"{text.consent}\n\n{text.agree}", ["y", "n"]) == "n":
                raise Stopped("declined")
            self._note(consented=now())
        outcome = run_protocol(
            self.design, self.record["seed"], COHORT_OF_ONE, lambda block: self._answer(block, self._ask)
        )
        reached = bool(outcome.reached_criterion[0]) if self.design.has_criterion else None
        self.files.seal()
        self._note(complete=True, blocks=int(outcome.blocks[0]), reached_criterion=reached)
        if text.strategy:
            prompt = f"{text.strategy}\n{text.finish_typing}"
            screen.take_text(prompt, self.record.get("strategy", ""), lambda typed: self._note(strategy=typed))
        self.record["runs"][-1] |= {"ended": now(), "status": "finished"}
        self._note(status="finished")
        screen.page(text.thanks, ["space", "return", "escape"], THANKS_SECONDS)

    def _answer(self, block: Block, ask: Callable[[Block, int], None]) -> np.ndarray:
        responses = np.empty_like(block.items)
        for place, item in enumerate(block.items[0]):
            done = block.trials_done[0] + place
            if done == len(self.files.rows):
                ask(block, place)
            row = self.files.rows[done]
            expected = (str(done + 1), self.design.items[item].name)
            if (str(row.get("trial")), row.get("item")) != expected or row["response"] not in self.design.categories:
                raise CatwarpError(
                    f"{self.files.table}, row {done + 2} is not what the session wrote. Restore the file."
                )
            responses[0, place] = self.design.categories.index(str(row["response"]))
        return responses

    def _ask(self, block: Block, place: int) -> None:
        text, every = self.design.text, block.phase.rest_every
        if self.instructed != block.stage:
            self._instruct(block.stage)
        elif place == 0 and every and block.place % every == 0:
            self.screen.page(f"{text.rest}\n\n{text.go_on}", ["space"])
        row = self._row(block, place, self.screen.present(int(block.items[0, place])))
        self._persist(lambda: self.files.append(row))
        shown = str(row["feedback"] or "")
        self.screen.acknowledge(self.design.feedback_texts[shown][row["response"] == shown] if shown else "")
        self._persist(self.files.sync)  # the slow part, while the feedback or the blank shows

    def _instruct(self, stage: int) -> None:
        text, first = self.design.text, not self.instructed
        pairs = zip(self.design.response_keys, self.design.categories, strict=True)
        keys = [{"key": key.upper(), "category": category} for key, category in pairs]
        pages = self.design.phases[stage - 1].instructions
        if first:  # after a break, a phase without instructions of its own borrows the last ones
            pages = next((each.instructions for each in self.design.phases[stage - 1 :: -1] if each.instructions), ())
        legend = ", ".join(fill(text.key_for_category, **each) for each in keys)
        for page in pages:
            self.screen.page(f"{fill(page, keys=legend)}\n\n{text.go_on}", ["space"])
        for each in keys if first else ():
            self.screen.page(fill(text.key_check, **each), [each["key"].lower()])
        self.instructed = stage

    def _row(self, block: Block, place: int, press: Press) -> Row:
        design, index = self.design, block.items[0, place]
        item, feedback = design.items[index], block.feedback[0, place]
        response = design.categories[design.response_keys.index(press.key)]
        return {
            **{name: self.record[name] for name in ("participant", "source", "condition", "seed")},
            "design": design.name,
            "phase": block.phase.kind,
            "stage": block.stage,
            "block": block.number[0],
            "trial": block.trials_done[0] + place + 1,
            "item": item.name,
            **design.level_columns(index),
            "category": item.category,
            "response": response,
            "correct": int(response == item.category) if item.category else None,
            "feedback": design.categories[feedback] if feedback >= 0 else None,
            **{name: round(v, 5) if isinstance(v, float) else v for name, v in press._asdict().items()},
            "run": len(self.record["runs"]),
            "stream": 0,
        }

    def _note(self, **fields: Any) -> None:
        self.record |= fields
        self._persist(self.files.save_record)

    def _persist(self, write: Callable[[], None]) -> None:
        """Pause until the data are on disk."""
        while True:
            try:
                return write()
            except OSError as error:
                self.record["runs"][-1].setdefault("pauses", []).append({"at": now(), "cause": error.strerror})
                self.screen.page(
                    "Please fetch the experimenter.\n\nThe data cannot be saved in"
                    f" {self.files.table.parent}: {error.strerror}. No trial is lost. Put that right, then"
                    " press F5 to try again.",
                    ["f5"],
                )
                write = self.files.save_all
