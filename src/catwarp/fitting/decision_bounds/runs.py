"""From participants' trials to the runs that bounds are fitted to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.items import NONE, ItemSet
from catwarp.errors import CatwarpError
from catwarp.fitting.decision_bounds.families import standardised
from catwarp.plumbing.wording import counted, joined

MIN_RESPONSES = 20
MAX_DIMENSIONS = 6  # a quadratic bound then has 28 parameters


class Group(NamedTuple):
    design: str
    source: str
    condition: str
    phase: str


class Run(NamedTuple):
    """Successive trials of one participant in one phase. The arrays leave out trials without a response."""

    group: Group
    participant: str
    number: int  # among this participant's runs in the group, from 1
    first_trial: int
    last_trial: int
    dimensions: tuple[str, ...]
    categories: tuple[str, ...]
    points: np.ndarray  # (trial, dimension)
    responses: np.ndarray
    accuracy: float  # NaN if no trial has a right answer

    @property
    def labels(self) -> dict[str, object]:
        """The columns that tell it apart in a table."""
        trials = {"run": self.number, "first_trial": self.first_trial, "last_trial": self.last_trial}
        return {"participant": self.participant} | self.group._asdict() | trials


def cut_into_runs(data: Data, length: int) -> tuple[list[Run], list[str]]:
    """Also says what was left out."""
    runs = []
    unsuited = []
    too_short = []
    trial_numbers = data.trials["trial"].to_numpy()
    for sequences in _by_condition(data):
        dimensions = _varying_dimensions(sequences)
        if reason := _why_unsuited(sequences[0], len(dimensions)):
            unsuited.append(reason)
            continue
        for sequence in sequences:
            stretches = list(_stretches(sequence, length))
            kept = [trials for trials in stretches if sequence.answered[trials].sum() >= MIN_RESPONSES]
            too_short += [sequence.participant] * (len(stretches) - len(kept))
            runs += _runs_of(sequence, kept, dimensions, trial_numbers[sequence.rows])
    if not runs:
        too_few = f"No phase has a run with {MIN_RESPONSES} responses, and fewer cannot show a bound."
        raise CatwarpError(unsuited[0] if unsuited and not too_short else too_few)
    cautions = [f"{reason} It is left out." for reason in dict.fromkeys(unsuited)]
    if too_short:
        whose = joined(dict.fromkeys(too_short), at_most=4)
        cautions.append(f"Left out {counted(len(too_short), 'run')} of {whose}, with under {MIN_RESPONSES} responses.")
    return runs, cautions


def _by_condition(data: Data) -> list[list[TrialSequence]]:
    grouped = defaultdict(list)
    for sequence in data.sequences:
        grouped[sequence.design.name, sequence.source, sequence.condition].append(sequence)
    return list(grouped.values())


def _varying_dimensions(sequences: list[TrialSequence]) -> np.ndarray:
    shown = np.vstack([sequence.item_set.coordinates[sequence.items] for sequence in sequences])
    return np.flatnonzero(np.ptp(shown, axis=0) > 0)


def _why_unsuited(sequence: TrialSequence, n_dimensions: int) -> str:
    design = sequence.design
    name = design.name if sequence.condition == design.name else f"{design.name} ({sequence.condition})"
    if len(design.categories) != 2:
        return f"A decision bound divides two categories, but {name} has {len(design.categories)}."
    if n_dimensions == 0:
        return f"The stimuli of {name} have no coordinates that vary. Import the data again with [dimensions]."
    if n_dimensions > MAX_DIMENSIONS:
        return f"Decision bounds take up to {MAX_DIMENSIONS} dimensions, but {name} has {n_dimensions}."
    return ""


def _stretches(sequence: TrialSequence, length: int) -> Iterator[np.ndarray]:
    """The places of each run's trials. None crosses into another phase, and a short remainder joins the run before."""
    asked = np.flatnonzero(sequence.asks_category)
    is_new_phase = (np.diff(sequence.stages[asked]) != 0) | np.diff(sequence.in_training[asked])
    for phase in np.split(asked, np.flatnonzero(is_new_phase) + 1):
        starts = list(range(length, len(phase), length))
        if starts and len(phase) - starts[-1] < max(MIN_RESPONSES, length / 2):
            starts.pop()
        if len(phase):
            yield from np.split(phase, starts)


def _runs_of(
    sequence: TrialSequence, stretches: list[np.ndarray], dimensions: np.ndarray, trial_numbers: np.ndarray
) -> list[Run]:
    values = _in_own_units(sequence.item_set)[:, dimensions]
    runs: list[Run] = []
    for trials in stretches:
        phase = "training" if sequence.in_training[trials[0]] else "test"
        group = Group(sequence.design.name, sequence.source, sequence.condition, phase)
        answered = trials[sequence.answered[trials]]
        judged = answered[sequence.correct[answered] != NONE]
        run = Run(
            group=group,
            participant=sequence.participant,
            number=1 + sum(earlier.group == group for earlier in runs),
            first_trial=int(trial_numbers[trials[0]]),
            last_trial=int(trial_numbers[trials[-1]]),
            dimensions=tuple(sequence.item_set.dimension_names[place] for place in dimensions),
            categories=sequence.design.categories,
            points=values[sequence.items[answered]],
            responses=sequence.responses[answered],
            accuracy=float(sequence.correct[judged].mean()) if len(judged) else np.nan,
        )
        runs.append(run)
    return runs


def _in_own_units(item_set: ItemSet) -> np.ndarray:
    """Levels are in the lab's units, and give the same fits as the coordinates if those merely rescale them."""
    levels = item_set.levels.astype(float)
    in_step = np.allclose(standardised(levels), standardised(item_set.coordinates), atol=1e-6)
    return levels if in_step else item_set.coordinates
