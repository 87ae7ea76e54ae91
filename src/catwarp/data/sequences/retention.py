"""A test that has a design of its own, as on a second day. A model meets it with its memory of the first.

This guesses which sessions belong together. Where a study says so, `study_tasks.py` knows.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from catwarp.data.records import Record
from catwarp.data.sequences.carrying import carried_on
from catwarp.data.sequences.sequence import ParticipantKey, TrialSequence
from catwarp.data.sequences.study_tasks import notes_on_lacking_memory
from catwarp.data.session_record import SessionRecord
from catwarp.design.items.item_set import NONE
from catwarp.errors import CatwarpError

Records = Mapping[ParticipantKey, Record | None]
Order = dict[ParticipantKey, int]  # which of a person's sessions each was


def visits(records: Records) -> Order:
    """Which of their sessions each was, from 1, for the people who have several and whose records say."""
    by_person: dict[tuple[str, str], dict[ParticipantKey, float]] = defaultdict(dict)
    for key, record in records.items():
        if isinstance(record, SessionRecord) and (time := record.visit or record.started):
            by_person[key.source, key.participant][key] = time
    found: Order = {}
    for times in by_person.values():
        if len(times) > 1:
            found |= {key: sum(other <= time for other in times.values()) for key, time in times.items()}
    return found


def with_memory_carried(sequences: Sequence[TrialSequence], records: Records) -> list[TrialSequence]:
    """Add the earlier training to the episode of each sequence that opens with a test of another design's task."""
    order = visits(records)
    carried = {id(sequence): sequence for sequence in sequences}
    for sequence, earlier in _after_other_designs(sequences, records, order):
        if training := _its_training(sequence, earlier, order):
            carried[id(sequence)] = carried_on(carried[id(training)], sequence)
    return list(carried.values())


def retention_notes(sequences: Sequence[TrialSequence], records: Records, excluded: pd.DataFrame) -> Iterator[str]:
    """Say with which memory a model begins a design that opens with a test. Refuse one for which that is unknown."""
    yield from notes_on_lacking_memory(sequences)
    for sequence, earlier in _after_other_designs(sequences, records, visits(records)):
        name, other = sequence.design.name, earlier[0].design.name
        if sequence.remembers:
            yield (
                f"Models begin {name} with their memory of {sequence.remembers}, for everyone who is in both. If these"
                f" are different people, or if {name} came first, analyse it apart."
            )
        elif sequence.in_training.any():
            yield (
                f"Models begin {name} with an empty memory, also for those who are in {other}. If its first test is of"
                " what they learned there, join the days with `catwarp import`."
            )
        else:
            raise CatwarpError(
                f"{sequence.participant} had no training in {name}, and a model cannot tell whether it tests what they"
                f" learned in {other}. For that, it needs the same dimensions, levels and categories as exactly one"
                " such design. Otherwise analyse it apart, or join the days with `catwarp import`."
            )
    yield from _lacking_their_training(sequences, records, excluded)


def _lacking_their_training(
    sequences: Sequence[TrialSequence], records: Records, excluded: pd.DataFrame
) -> Iterator[str]:
    later_designs = {each.design.name for each in sequences if each.remembers}
    for sequence in sequences:
        name = sequence.design.name
        if (
            sequence.position
            or sequence.remembers
            or sequence.in_training[0]
            or _was_simulated_alone(sequence, records)
        ):
            continue
        excluded_from = set(excluded["design"][excluded["participant"] == sequence.participant])
        if name not in later_designs and not excluded_from - {name}:
            continue
        lacking = f"{sequence.participant}, whose earlier training is missing or excluded"
        if not sequence.in_training.any():
            raise CatwarpError(
                f"A model cannot sit the test {name} for {lacking}. Exclude that session too, or analyse {name} apart."
            )
        yield f"Models begin {name} with an empty memory for {lacking}. If they had any, exclude this session too."


def _after_other_designs(
    sequences: Sequence[TrialSequence], records: Records, order: Order
) -> Iterator[tuple[TrialSequence, list[TrialSequence]]]:
    """Each sequence that begins with a test, in order, with the same person's that may have taught them before."""
    by_person = defaultdict(list)
    for sequence in sorted(sequences, key=lambda each: order.get(each.key, 0)):
        if not sequence.position and not _was_simulated_alone(sequence, records):
            by_person[sequence.source, sequence.participant].append(sequence)
    for own in by_person.values():
        for sequence in own:
            earlier = [other for other in own if _may_have_taught(other, sequence, order)]
            if earlier and not sequence.in_training[0] and sequence.first_trial == _first_trial(sequence, own):
                yield sequence, earlier


def _was_simulated_alone(sequence: TrialSequence, records: Records) -> bool:
    """Whether a model began this sequence with an empty memory. Two simulations only happen to share IDs."""
    is_rehearsed = bool(getattr(records.get(sequence.key), "parameters", None))
    return is_rehearsed or sequence.participant.startswith(f"sim{sequence.seed}-")


def _first_trial(sequence: TrialSequence, own: list[TrialSequence]) -> int:
    return min(other.first_trial for other in own if other.key == sequence.key)


def _may_have_taught(other: TrialSequence, sequence: TrialSequence, order: Order) -> bool:
    if other.key == sequence.key or not other.in_training.any():
        return False
    is_known = other.key in order and sequence.key in order
    return order[other.key] <= order[sequence.key] if is_known else True


def _is_followed_by(other: TrialSequence, sequence: TrialSequence, order: Order) -> bool:
    """Whether `sequence` can be a later day of `other`. Two designs with a pretest may just be those of two groups."""
    if not sequence.in_training.any() or other.in_training[0]:
        return True
    return other.key in order and _kinds_of_phase(other) != _kinds_of_phase(sequence)


def _kinds_of_phase(sequence: TrialSequence) -> list[str]:
    return [phase.kind for phase in sequence.design.trial_phases]


def _its_training(sequence: TrialSequence, earlier: list[TrialSequence], order: Order) -> TrialSequence | None:
    """The latest earlier sequence in the same task. None if there is none, or if their order is not known."""
    same_task = [
        other for other in earlier if _is_same_task(other, sequence) and _is_followed_by(other, sequence, order)
    ]
    is_in_order = len({order.get(other.key, 0) for other in same_task}) == len(same_task)
    return same_task[-1] if same_task and is_in_order else None


def _is_same_task(first: TrialSequence, second: TrialSequence) -> bool:
    """Whether they have one stimulus space and the same categories, and no item changes its category."""
    spaces = [[each.model_dump(exclude={"feature"}) for each in own.design.dimensions] for own in (first, second)]
    if spaces[0] != spaces[1] or set(first.design.categories) != set(second.design.categories):
        return False
    then, now = _last_labels(first), _last_labels(second, backwards=True)
    return all(then[item] == now[item] for item in then.keys() & now.keys())


def _last_labels(sequence: TrialSequence, backwards: bool = False) -> dict[tuple[float, ...], str]:
    """Each item's category when it was last met, or `backwards`, when it was first met."""
    trials = np.flatnonzero(sequence.categories != NONE)[:: -1 if backwards else 1]
    points = sequence.item_set.coordinates[sequence.items[trials]].tolist()
    return dict(zip(map(tuple, points), sequence.design.category_names(sequence.categories[trials]), strict=True))
