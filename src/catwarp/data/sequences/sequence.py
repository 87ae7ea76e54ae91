"""One participant's trials in one condition, and where their data come from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from catwarp.data.sequences.other_tasks import OtherTasks
from catwarp.design.design import Design
from catwarp.design.items.item_set import NONE, ItemSet
from catwarp.design.items.relabelling import relabelled
from catwarp.files.disk import checksum


class ParticipantKey(NamedTuple):
    """The three columns that together tell participants apart."""

    design: str
    source: str
    participant: str


KEY_COLUMNS = list(ParticipantKey._fields)
Person = tuple[str, ...]  # what is the same in all of someone's sequences


class Episode(NamedTuple):
    """What a model goes through with one memory. It can hold trials of the person's other conditions."""

    item_set: ItemSet
    items: np.ndarray
    feedback: np.ndarray
    labels: np.ndarray  # the same, but with the right answer where the person was told only that they were wrong
    responses: np.ndarray
    outcomes: np.ndarray  # whether the person was told that they were RIGHT or WRONG, or else 0
    places_in_episode: np.ndarray  # of the trials that belong to the sequence
    places_in_sequence: np.ndarray  # of the same trials
    memory: int  # the same in all of a participant's episodes that share one
    other_tasks: OtherTasks | None = None  # None if there is no inference or sorting

    @property
    def tasks(self) -> OtherTasks:
        return self.other_tasks or OtherTasks.none(len(self.items))

    @property
    def answers(self) -> np.ndarray:
        """What a likelihood can score: the category that was chosen, or the place of the completion, or NONE."""
        return np.maximum(self.responses, self.other_tasks.predicted) if self.other_tasks else self.responses

    def relabelled(self, new: np.ndarray) -> "Episode":
        """The episode with its categories renumbered. `new` has each category's new index, or NONE."""
        feedback, labels, responses = (relabelled(each, new) for each in (self.feedback, self.labels, self.responses))
        tasks = self.other_tasks and self.other_tasks._replace(shown_labels=relabelled(self.tasks.shown_labels, new))
        return self._replace(feedback=feedback, labels=labels, responses=responses, other_tasks=tasks)


class TrialSequence(NamedTuple):
    """One participant's trials in one condition, in order. Categories are indices into the design's, or NONE."""

    participant: str
    source: str
    condition: str
    seed: int
    stream: int
    design: Design  # with own items, it is as this condition had it
    item_set: ItemSet  # which `items` are rows of: the design's, or the participant's own if they differ
    items: np.ndarray
    categories: np.ndarray  # the right answer on each trial
    feedback: np.ndarray
    responses: np.ndarray
    correct: np.ndarray  # 1, 0 or NONE
    recorded_rt: np.ndarray
    timed_out: np.ndarray
    other_response: np.ndarray  # whether there was one that is no category, or of which only `correct` is known
    asks_category: np.ndarray  # whether the trial's phase does
    asks_feature: np.ndarray  # whether it is one of inference
    predicted_right: np.ndarray  # in inference, 1 or 0; otherwise NONE
    n_completions: np.ndarray  # that a prediction was chosen from, if a likelihood is to score it; otherwise 0
    in_training: np.ndarray  # whether the trial's phase teaches
    in_final_test: np.ndarray  # whether it is a test trial that follows all training
    blocks: np.ndarray
    stages: np.ndarray
    sessions: np.ndarray
    rows: np.ndarray  # in the trial table
    first_trial: int  # its number among all of the participant's
    episodes: list[Episode]
    relabelling: np.ndarray | None  # the design's category for each of the participant's; None if they do not match
    remembers: str = ""  # the name of another design, whose training begins the first episode
    position: int = 0  # among the person's tasks, if their study gives them several
    lacks_memory: str = ""  # why a model begins that task with an empty memory, if it should have one

    @property
    def key(self) -> ParticipantKey:
        return ParticipantKey(self.design.name, self.source, self.participant)

    @property
    def person(self) -> Person:
        """Who this is. A person keeps their ID from design to design, but two simulations only happen to share IDs."""
        return self.key if may_be_a_model(self.source) and not self.position else (self.source, self.participant)

    @property
    def answered(self) -> np.ndarray:
        return self.responses != NONE

    @property
    def is_judged(self) -> np.ndarray:
        """The trials that count for accuracy, if they have a right answer."""
        return self.answered | self.other_response | (self.timed_out & self.asks_category)

    @property
    def has_accuracy(self) -> np.ndarray:
        """The trials that count for accuracy."""
        return self.is_judged & ((self.right_answers != NONE) | (self.correct != NONE))

    @property
    def rt(self) -> np.ndarray:
        """The response times, with NaN where there was no response. Programs write a deadline or a code there."""
        return np.where(self.answered | self.other_response, self.recorded_rt, np.nan)

    @property
    def had_feedback(self) -> np.ndarray:
        return self.feedback != NONE

    @property
    def right_answers(self) -> np.ndarray:
        """Each trial's category. Its feedback stands in where that is unknown, but not where there is none."""
        return np.where((self.categories == NONE) & ~self.has_no_right_answer, self.feedback, self.categories)

    @property
    def right_completions(self) -> np.ndarray:
        """In inference, the place of the item itself among its completions. It is 0 on other trials."""
        places = np.zeros(len(self.items), np.int64)
        for episode in self.episodes:
            own = np.argmax(episode.tasks.completions == episode.items[:, None], axis=1)
            places[episode.places_in_sequence] = own[episode.places_in_episode]
        return places

    @property
    def has_no_right_answer(self) -> np.ndarray:
        """The trials of items to which the design gives chances of feedback, and no category."""
        chances = self.item_set.feedback_chances
        if chances is None:
            return np.zeros(len(self.items), bool)
        return (self.categories == NONE) & (chances[self.items].sum(axis=1) > 0)

    @property
    def in_training_with_feedback(self) -> np.ndarray:
        """The training trials that ask for a category. Curves and counts of blocks leave observation out."""
        return self.in_training & self.asks_category

    @property
    def gave_best_answer(self) -> np.ndarray:
        """The trials on which a simulated participant did not sample, but gave its most probable response."""
        gave_best = np.zeros(len(self.items), bool)
        if may_be_a_model(self.source):
            stages = [each for each in self.design.schedule.stages if each.phase.has_right_answers]
            for teaches in True, False:
                alike = [each for each in stages if each.phase.teaches == teaches]
                best = [each.number for each in alike if not each.phase.models_sample]
                # A table's own numbering of stages matters only where they differ.
                in_best_stage = bool(best) if len(best) == len(alike) else np.isin(self.stages, best)
                gave_best |= (self.asks_category | self.asks_feature) & (self.in_training == teaches) & in_best_stage
        return gave_best

    @property
    def training_blocks(self) -> int:
        """How many blocks had feedback, on a category or in inference."""
        return len(np.unique(self.blocks[self.in_training & (self.asks_category | self.asks_feature)]))

    @property
    def choices_as_text(self) -> str:
        """The items and responses by name. Own items' numbers depend on who else is in the data, but names do not."""
        return str([self.item_set.names[self.items].tolist(), self.design.category_names(self.responses).tolist()])

    @property
    def digest(self) -> str:
        """A checksum that is equal for two copies of these data. Stored fits have it, so it must not change."""
        times = np.nan_to_num(self.recorded_rt).round(6)
        if self.design.own_items:
            feedback = self.design.category_names(self.feedback).tolist()
            content = f"{self.choices_as_text}{feedback}".encode() + times.tobytes()
        else:
            content = np.concatenate((self.items, self.feedback, self.responses, times)).tobytes()
        if self.design.draws:
            content += self.item_set.levels[self.items].tobytes()
        if self.other_response.any():
            content += self.correct[self.other_response].tobytes()
        for tasks in (episode.other_tasks for episode in self.episodes):
            content += tasks.queries.tobytes() + tasks.predicted.tobytes() if tasks else b""
        lengths = [len(episode.items) for episode in self.episodes]
        if lengths != [len(self.items)]:
            content += str(lengths).encode()
        return checksum(content)


def is_simulated(source: str) -> bool:
    return source not in ("human", "unstated")


def may_be_a_model(source: str) -> bool:
    """Whether data from this source may be a model's. A robot is simulated too, but presses keys as a person does."""
    return is_simulated(source) and source != "robot"


def source_notices(sources: Iterable[str]) -> list[str]:
    """What a reader must be told of data from these sources."""
    distinct = sorted(set(sources))
    simulated = [source for source in distinct if is_simulated(source)]
    notices = []
    if simulated:
        notices.append(f"Simulated data: the participants from {', '.join(simulated)} are not people.")
    if "unstated" in distinct:
        notices.append("Some data have no `source` column, so they do not say whether they come from people.")
    return notices
