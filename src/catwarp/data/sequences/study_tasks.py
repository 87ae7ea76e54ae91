"""The tasks of one person in a study, whose records say which came when, and what a model remembers in each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from catwarp.data.sequences.carrying import carried_on
from catwarp.data.sequences.sequence import ParticipantKey, TrialSequence
from catwarp.data.session_record import TaskRecord
from catwarp.design.randomness import order_seed
from catwarp.errors import CatwarpError

Tasks = Mapping[ParticipantKey, TaskRecord]
NOT_IN_THE_DATA = "an earlier task of theirs is not in these data"
NOTHING_ALIKE = "no earlier task has its dimensions, [stimuli] and categories"


def with_tasks_joined(sequences: Sequence[TrialSequence], tasks: Tasks) -> list[TrialSequence]:
    """Give each of a person's tasks its position, and the earlier trials that a model remembers in it."""
    joined = list(sequences)
    places = [place for place, each in enumerate(joined) if each.key in tasks and tasks[each.key].is_one_of_several]
    by_person: dict[tuple[str, ...], dict[int, TrialSequence]] = defaultdict(dict)
    for place in sorted(places, key=lambda place: tasks[joined[place].key].position):
        sequence = joined[place]
        task = tasks[sequence.key]
        earlier = by_person[task.study, sequence.source, sequence.participant]
        joined[place] = earlier[task.position] = as_task(sequence, task, earlier)
    return joined


def remembered_task(task: TaskRecord, earlier: Mapping[int, TrialSequence]) -> TrialSequence | None:
    """The one among a person's `earlier` tasks, by their positions, whose memory a model begins this one with."""
    return earlier.get(task.follows) if task.memory == "carry on" else None


def as_task(sequence: TrialSequence, task: TaskRecord, earlier: Mapping[int, TrialSequence]) -> TrialSequence:
    """The sequence as one of several tasks. Its seed becomes the one that keys a model's random numbers."""
    sequence = sequence._replace(position=task.position)
    if remembered := remembered_task(task, earlier):
        return carried_on(remembered, sequence)._replace(seed=remembered.seed)
    begins_with_a_test = sequence.asks_category[0] and not sequence.in_training[0]
    if task.memory == "carry on" and task.follows:
        sequence = sequence._replace(lacks_memory=NOT_IN_THE_DATA)
    elif task.memory == "carry on" and begins_with_a_test and any(each.in_training.any() for each in earlier.values()):
        sequence = sequence._replace(lacks_memory=NOTHING_ALIKE)
    return sequence._replace(seed=order_seed(sequence.seed, task.position))


def notes_on_lacking_memory(sequences: Sequence[TrialSequence]) -> Iterator[str]:
    """Say which tasks a model begins without the memory that they seem to need. Refuse those that surely need it."""
    for sequence in sequences:
        why, condition = sequence.lacks_memory, sequence.condition
        if why == NOTHING_ALIKE and sequence.in_training.any():
            yield f"Models meet the first test of {condition} with an empty memory, because {why}."
        elif why:
            remedy = "Give all of their tasks" if why == NOT_IN_THE_DATA else "Make the designs agree in those"
            raise CatwarpError(
                f"A model cannot begin {condition} with what {sequence.participant} had learned, because {why}."
                f' {remedy}, or put memory = "afresh" in the study file.'
            )
