"""A simulated participant who begins a task with the memory of earlier ones.

A fit replays the earlier trials under the later task's parameter values. So a simulation does the same, with the
answers that were given then.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from catwarp.data.sequences.carrying import joined_items
from catwarp.data.sequences.other_tasks import OtherTasks
from catwarp.data.sequences.sequence import Episode
from catwarp.design.design import Design
from catwarp.design.items.item_set import NONE, ItemSet
from catwarp.models.abilities import tasks_met, tasks_of, tasks_to_replay
from catwarp.models.engine.other_tasks import ToAnswerWithOtherTasks, to_answer_with, with_room_for_sorting
from catwarp.models.engine.runs import PreparedModel, Runs
from catwarp.models.engine.trial_loops import ToAnswer, answer_trials
from catwarp.models.learner import TRIAL
from catwarp.models.model import Model


class Memory(NamedTuple):
    episode: Episode  # all the earlier trials
    seed: int  # of the model's random numbers in them


@dataclass(kw_only=True)
class ToAnswerLater(ToAnswer):
    given: np.ndarray  # the response on each of the earlier trials, or NONE

    chosen_now = ToAnswer.chosen  # numba cannot call a method through its class

    def chosen(self, learner: Any, p: np.ndarray, n_answers: int) -> int:
        answer = self.chosen_now(learner, p, n_answers)
        trial = learner.stream[TRIAL] - 1
        if trial < len(self.given) and self.given[trial] != NONE:
            answer = int(self.given[trial])
        return answer


@dataclass(kw_only=True)
class ToAnswerLaterWithOtherTasks(ToAnswerLater, ToAnswerWithOtherTasks):
    pass


class RunWithMemory(Runs):
    """One run that has been through the earlier trials. It is given blocks as if the present task were its first."""

    def __init__(self, model: Model, design: Design, item_set: ItemSet, memory: Memory, number: int) -> None:
        earlier = memory.episode
        tasks = tasks_to_replay(model, design, earlier)
        item_set, capacity = with_room_for_sorting(design, item_set, design.schedule.max_training_trials)
        joined, rows = joined_items(earlier.item_set, item_set)
        taught = earlier.items[(earlier.labels != NONE) | (earlier.tasks.n_groups > 0)]
        joined = replace(joined, trained=np.union1d(joined.trained, taught))
        self.other_tasks = [*tasks_met(tasks), *tasks_of(design)]
        prepared = PreparedModel(model, design, joined, capacity + len(taught), self.other_tasks)
        super().__init__(prepared, answer_trials, {})
        self.memory = memory
        self.rows = np.append(rows, NONE)  # of the task's items among all. NONE stays NONE
        self._answer(_as_trials(earlier, number, len(design.categories)), tasks)

    def do(self, trials: Any) -> None:
        trials = replace(
            trials, items=self.rows[trials.items], trials_done=trials.trials_done + len(self.memory.episode.items)
        )
        if isinstance(trials, ToAnswerWithOtherTasks):
            trials.completions = self.rows[trials.completions]
        self._answer(trials, None)

    def _answer(self, trials: ToAnswer, tasks: OtherTasks | None) -> None:
        # A run is compiled for one class of trials, so if any has inference or sorting, all get the class for those.
        if self.other_tasks and not isinstance(trials, ToAnswerWithOtherTasks):
            trials = to_answer_with(tasks or OtherTasks.none(trials.items.shape[1]), trials)
        trials.seeds = np.array([self.memory.seed])
        kind = ToAnswerLaterWithOtherTasks if self.other_tasks else ToAnswerLater
        super().do(kind(**vars(trials), given=self.memory.episode.responses))


def _as_trials(episode: Episode, number: int, n_categories: int) -> ToAnswer:
    """An episode as one block, in which the responses of the time lead to the feedback of the time."""
    teaches = (episode.feedback != NONE).astype(np.int64)
    return ToAnswer(
        seeds=np.zeros(1, np.int64),
        participant_numbers=np.array([number], np.int64),
        rows=np.zeros(1, np.int64),
        trials_done=np.zeros(1, np.int64),
        items=episode.items[None].copy(),
        labels=episode.labels[None].copy(),
        samples=True,
        asks=(episode.responses != NONE).astype(np.int64),
        tells_outcome=(episode.outcomes != 0).astype(np.int64),
        teaches_if_right=teaches,
        teaches_otherwise=teaches,
        responses=np.empty((1, len(episode.items)), np.int64),
        p=np.empty((1, len(episode.items), n_categories)),
    )
