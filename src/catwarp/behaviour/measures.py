"""The measures of behaviour that a formula can explain. Each is one number for a sequence."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from catwarp.behaviour.scoring import as_scored, response_times
from catwarp.behaviour.statistics import mean_of_known
from catwarp.data.quality import reached_criterion
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.items.item_set import NONE
from catwarp.files.tables.column_names import normalised


def training_accuracy(sequence: TrialSequence) -> float:
    return _accuracy(as_scored(sequence).correct[sequence.in_training])


def accuracy_in_test(sequence: TrialSequence) -> float:
    return _accuracy(as_scored(sequence).correct[sequence.in_final_test])


def training_rt(sequence: TrialSequence) -> float:
    return _median(response_times(sequence)[sequence.in_training])


def rt_in_test(sequence: TrialSequence) -> float:
    return _median(sequence.rt[sequence.in_final_test])


def _blocks(sequence: TrialSequence) -> float:
    return sequence.training_blocks or np.nan


def _accuracy(correct: np.ndarray) -> float:
    """Give the share correct of the trials that have both a response and a right answer."""
    return mean_of_known(np.where(correct == NONE, np.nan, correct))


def _median(seconds: np.ndarray) -> float:
    known = seconds[~np.isnan(seconds)]
    return float(np.median(known)) if len(known) else np.nan


class Measure(NamedTuple):
    name: str  # in a formula, and in a report's participants.csv
    family: str  # a formula's name for it in training and in the test together
    words: str
    of: Callable[[TrialSequence], float]

    @property
    def is_share(self) -> bool:
        return self.family == "accuracy"

    def amount(self, difference: float) -> str:
        """A difference in the unit in which it is read, without that unit."""
        return f"{100 * difference:z.1f}" if self.is_share else f"{difference:z.{3 if self.family == 'rt' else 1}f}"

    @property
    def unit(self) -> str:
        """That of a difference."""
        return {"accuracy": "percentage points", "blocks": "blocks", "rt": "seconds"}[self.family]


BLOCKS = Measure("blocks", "blocks", "length of training", _blocks)
MEASURES = [
    BLOCKS,
    Measure("training_accuracy", "accuracy", "accuracy in training", training_accuracy),
    Measure("test_accuracy", "accuracy", "accuracy in the final test", accuracy_in_test),
    Measure("training_rt", "rt", "response time in training", training_rt),
    Measure("test_rt", "rt", "response time in the final test", rt_in_test),
]
NAMES = list(dict.fromkeys(name for measure in MEASURES for name in (measure.family, measure.name)))
OTHER_NAMES = {"blocks_to_criterion": "blocks", "response_time": "rt", "correct": "accuracy"}


def measures_called(name: str) -> list[Measure]:
    """The measures that a name on a formula's left side stands for. There are none if it is no measure."""
    name = {normalised(other): own for other, own in OTHER_NAMES.items()}.get(normalised(name), name)
    return [each for each in MEASURES if normalised(name) in (normalised(each.name), normalised(each.family))]


def values_of(measure: Measure, sequences: Sequence[TrialSequence]) -> np.ndarray:
    """The measure of each sequence, or NaN if it has no such trials."""
    values = np.array([measure.of(sequence) for sequence in sequences], float)
    return np.minimum(values, common_limit(sequences)) if measure == BLOCKS else values


def common_limit(sequences: Sequence[TrialSequence]) -> float:
    """The fewest blocks that a design allowed someone who then missed its criterion.

    Nobody's blocks count beyond it, or a condition with a higher limit would seem the slower for that alone.
    """
    missed = [each.design.schedule.max_training_blocks for each in sequences if reached_criterion(each) is False]
    return min(missed, default=np.inf)
