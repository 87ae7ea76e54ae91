"""Each participant's trials as arrays: the form in which models and statistics take them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.items import NONE, ItemSet
from catwarp.design.phases import in_teaching_phase
from catwarp.plumbing.files import checksum


class ParticipantKey(NamedTuple):
    """These three columns together tell people apart."""

    design: str
    source: str
    participant: str


KEY_COLUMNS = list(ParticipantKey._fields)


class TrialSequence(NamedTuple):
    """One participant's trials, in order. Categories are indices into the design's, or NONE."""

    participant: str
    source: str
    condition: str
    seed: int
    stream: int
    design: Design
    item_set: ItemSet  # which `items` are rows of; use it, and not the design's, for one participant
    items: np.ndarray
    feedback: np.ndarray
    responses: np.ndarray
    correct: np.ndarray  # 1, 0 or NONE
    rt: np.ndarray
    in_training: np.ndarray  # whether the trial's phase teaches
    in_final_test: np.ndarray  # whether it is a test trial that follows all training
    blocks: np.ndarray
    stages: np.ndarray
    rows: np.ndarray  # in the trial table

    @property
    def key(self) -> ParticipantKey:
        return ParticipantKey(self.design.name, self.source, self.participant)

    @property
    def answered(self) -> np.ndarray:
        return self.responses != NONE

    @property
    def had_feedback(self) -> np.ndarray:
        return self.feedback != NONE

    @property
    def training_blocks(self) -> int:
        return len(np.unique(self.blocks[self.in_training]))

    @property
    def digest(self) -> str:
        """Equal for two copies of these data, however each was saved. Stored fits have it, so it must not change."""
        parts = (self.items, self.feedback, self.responses, np.nan_to_num(self.rt).round(6))
        return checksum(np.concatenate(parts).tobytes())


def split_into_sequences(
    trials: pd.DataFrame, designs: dict[str, Design], files: pd.Index | None = None
) -> list[TrialSequence]:
    """The participants of a checked trial table, in its order. With each row's file, copies are kept apart."""
    file_numbers = np.zeros(len(trials)) if files is None else pd.factorize(files)[0]
    sequences: list[TrialSequence] = []
    for name, rows in trials.groupby("design", sort=False).indices.items():
        sequences += _sequences_in(designs[name], trials.iloc[rows], rows, file_numbers[rows])
    return sorted(sequences, key=lambda sequence: sequence.rows.min())


def _sequences_in(design: Design, table: pd.DataFrame, rows: np.ndarray, files: np.ndarray) -> Iterator[TrialSequence]:
    """Whole columns are converted first, which is much faster than doing so for each participant."""
    column = {name: table[name].to_numpy() for name in ("condition", "seed", "stream", "trial", "block", "stage")}
    items = pd.Index(design.item_set.names).get_indexer(table["item"])
    feedback = pd.Index(design.categories).get_indexer(table["feedback"])
    responses = pd.Index(design.categories).get_indexer(table["response"])
    correct = table["correct"].to_numpy(np.int64, na_value=NONE)
    rt = table["rt"].to_numpy(float)
    in_training = in_teaching_phase(table["phase"])
    in_interim_test = np.isin(column["stage"], [stage.number for stage in design.schedule.interim_tests])

    for (source, participant, _), own in table.groupby(["source", "participant", files], sort=False).indices.items():
        own = own[np.argsort(column["trial"][own])]
        last_training_trial = np.flatnonzero(in_training[own]).max(initial=-1)
        after_training = np.arange(len(own)) > last_training_trial
        yield TrialSequence(
            participant=participant,
            source=source,
            condition=column["condition"][own[0]],
            seed=int(column["seed"][own[0]]),
            stream=int(column["stream"][own[0]]),
            design=design,
            item_set=design.item_set,
            items=items[own],
            feedback=feedback[own],
            responses=responses[own],
            correct=correct[own],
            rt=rt[own],
            in_training=in_training[own],
            in_final_test=after_training & ~in_interim_test[own],
            blocks=column["block"][own],
            stages=column["stage"][own],
            rows=rows[own],
        )


def is_simulated(source: str) -> bool:
    return source not in ("human", "unstated")


def may_be_a_model(source: str) -> bool:
    """A robot is simulated too, but presses keys as a person does."""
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
