"""What the seed decides for one participant: their items, their words, and the details of each trial."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

import numpy as np

from catwarp.design.columns import COLUMNS, OPTIONAL_COLUMNS, columns_of
from catwarp.design.design import Design
from catwarp.design.items.fresh_items import items_for
from catwarp.design.items.item_set import NONE
from catwarp.design.phases.phase import Phase
from catwarp.design.phases.schedule import items_in
from catwarp.design.presentation.settings import cue_names, look_at, shown_values
from catwarp.design.presentation.timeline import Jittered, Timing
from catwarp.design.protocol import Block
from catwarp.design.randomness import JITTER, LINES, WORDS, order_seed, uniform_table
from catwarp.stimuli.kind import Look

EXAMPLE_SEED = 0  # of the participant whom a preview shows


class Trial(NamedTuple):
    block: Block
    place: int  # within the block, from 0
    number: int  # within the session, from 1
    item: int
    category: int  # as this phase labels the item, or NONE
    feedback: int  # the category to show, or NONE
    right_answer: int  # its place among the phase's keys, or NONE
    query: int = NONE  # in inference, the dimension that is asked about
    completions: Sequence[int] = ()  # and the items to choose from

    @property
    def phase(self) -> Phase:
        return self.block.phase

    @property
    def shown(self) -> Sequence[int]:
        return self.completions or [self.item]

    @property
    def place_in_stage(self) -> int:
        return self.block.place * self.block.items.shape[1] + self.place

    @property
    def rewarded(self) -> int:
        """The answer that feedback calls right, which for an uncertain item is not always the right one."""
        return self.feedback if self.phase.asks_category and self.feedback != NONE else self.right_answer

    def points(self, choice: int, design: Design) -> int | None:
        """What this answer earns. A trial without feedback earns nothing, or the total would give it away."""
        if not self.phase.gives_points or self.feedback == NONE:
            return None
        return self.phase.points.earned(design.categories[self.feedback], choice == self.feedback)


def trial_at(block: Block, row: int, place: int) -> Trial:
    """One trial of the participant who has this row of the block's arrays."""
    item = int(block.items[row, place])
    return Trial(
        block,
        place,
        number=int(block.trials_done[row]) + place + 1,
        item=item,
        category=int(block.categories[item]),
        feedback=int(block.feedback[row, place]),
        right_answer=int(block.right_answers[row, place]),
        query=NONE if block.queries is None else int(block.queries[row, place]),
        completions=() if block.completions is None else block.completions[row, place].tolist(),
    )


def trials_of(block: Block) -> Iterator[Trial]:
    """The trials of a block that has just one participant."""
    return (trial_at(block, 0, place) for place in range(block.items.shape[1]))


def taught_before(design: Design, stage: int) -> np.ndarray:
    """For each item, whether it is old in a recognition phase of this number."""
    earlier = [each for each in design.schedule.training if each.number < stage]
    return np.isin(np.arange(len(design.all_items)), items_in(earlier))


def draw_names(design: Design) -> np.ndarray:
    """The name of the draw that each item comes from; empty for a listed item."""
    return np.array([""] * len(design.items) + [each.draw.name for each in design.drawn_items], dtype=object)


class Materials:
    """One participant's items and words. It gives each trial's look, its timing and its row in the table."""

    def __init__(self, design: Design, seed: int, participant_number: int = 0, position: int = 1) -> None:
        """`position` is the place of this task among the person's."""
        self.design = design
        self.seed = seed
        self.order_seed = order_seed(seed, position)
        self.participant_number = participant_number
        self.columns = columns_of(design)
        self.item_set = items_for(design, seed, participant_number)
        cues = cue_names(design)
        words = design.stimuli.words or cues
        if design.stimuli.shuffle_words:
            words = self._shuffled(words, WORDS, trial=0)
        self.word_of_cue = dict(zip(cues, words, strict=False))
        self._draw_names = draw_names(design)
        self._is_old = {
            stage.number: taught_before(design, stage.number)
            for stage in design.schedule.stages
            if stage.phase.asks == "recognition"
        }

    def look(self, item: int, trial: int = 0) -> Look:
        look = self.look_before_shuffling(item)
        if look.words and self.design.stimuli.shuffle_lines:
            return look._replace(words=self._shuffled(look.words, LINES, trial))
        return look

    def look_before_shuffling(self, item: int) -> Look:
        design = self.design
        if image := design.all_items[item].image:
            return Look(image=design.folder / image)
        return look_at(design, self.item_set.levels[item].tolist(), list(self.word_of_cue.values()))

    def jittered(self, timing: Timing, trial: int) -> Timing:
        parts = get_args(Jittered)
        numbers = self._numbers(JITTER, trial, len(parts)).tolist()
        longer = {
            part: getattr(timing, part) + number * timing.jitter_of(part)
            for part, number in zip(parts, numbers, strict=True)
        }
        return timing.model_copy(update=longer)

    def row(
        self, trial: Trial, response: int = NONE, feedback: int = NONE, timed_out: int = 0, **other_cells: object
    ) -> dict[str, object]:
        """A trial's cells, in those columns that the design has."""
        if strays := other_cells.keys() - COLUMNS.keys() - OPTIONAL_COLUMNS.keys():
            raise ValueError(f"No trial table has the columns {strays}.")
        design = self.design
        names = [*design.categories, None]  # so that NONE gives None
        is_scored = trial.phase.asks_category and trial.category != NONE
        is_old = self._is_old.get(trial.block.stage)
        cells = {
            "design": design.name,
            "phase": trial.phase.kind,
            "stage": trial.block.stage,
            "block": trial.block.number[0],
            "trial": trial.number,
            "item": self.item_set.names[trial.item],
            "category": names[trial.category],
            "response": names[response],
            "correct": int(response == trial.category) if is_scored else None,
            "feedback": names[feedback],
            "timed_out": timed_out,
            "draw": self._draw_names[trial.item],
            "words": " + ".join(self.look(trial.item, trial.number).words) if self.word_of_cue else None,
            "old": None if is_old is None else int(is_old[trial.item]),
            "queried": None if trial.query == NONE else design.dimension_names[trial.query],
            "seed": self.seed,
            "stream": self.participant_number,
            **{name: round(value, 5) if isinstance(value, float) else value for name, value in other_cells.items()},
            **shown_values(design, self.item_set.levels[trial.item]),
            **self.item_set.level_columns(trial.item),  # last, since a dimension may be named like an unused column
        }
        return {name: cells.get(name) for name in self.columns}

    def _numbers(self, purpose: int, trial: int, count: int) -> np.ndarray:
        seed = self.seed if purpose == WORDS else self.order_seed
        return uniform_table(seed, self.participant_number, purpose, np.array([trial]), np.arange(count))[0]

    def _shuffled(self, words: Sequence[str], purpose: int, trial: int) -> tuple[str, ...]:
        return tuple(words[place] for place in np.argsort(self._numbers(purpose, trial, len(words))))
