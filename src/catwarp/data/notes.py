"""Notes on what could make a result wrong, although the tables could be read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from catwarp.data.reading.table_files import ParticipantCopy, TableFile
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.data.sequences.study_tasks import Tasks
from catwarp.data.session_record import repeat_takers
from catwarp.design.items.item_set import NONE
from catwarp.wording import joined

MAX_NOTES_SHOWN = 30
LEADING_ZEROS = r"(?<![\d.,])0+(?=\d)"  # as in S01, but not in 0.05


def as_one_message(notes: list[str]) -> str:
    lines = notes[:MAX_NOTES_SHOWN]
    if len(notes) > len(lines):
        lines.append(f"… and {len(notes) - len(lines)} more, which a report lists.")
    return "\n".join(lines)


def notes_on_participants(included: list[ParticipantCopy], all_trials: pd.DataFrame) -> list[str]:
    anyone_responded = (all_trials["response"] != "").any()
    trial_numbers = all_trials["trial"].to_numpy()
    notes = []
    for copy in included:
        notes += _notes_on_one(copy, trial_numbers[copy.rows])
        was_asked = any(sequence.asks_category.any() for sequence in copy.sequences)
        if anyone_responded and was_asked and not any(sequence.is_judged.any() for sequence in copy.sequences):
            notes.append(f"{copy.key.participant} gave no responses. {why_no_responses(copy.file)}")
    return notes


def notes_on_repeat_takers(included: list[ParticipantCopy]) -> list[str]:
    records = [copy.file.session for copy in included if copy.file.session]
    repeats = [joined(names) for names in repeat_takers(records) if len(set(names)) > 1]
    return [f"{names} have one recruitment ID, but are analysed as different people." for names in repeats]


def notes_on_missed_sessions(tasks: Tasks) -> list[str]:
    n_done = Counter(
        (key.participant, key.source, task.study, len(task.sessions))
        for key, task in tasks.items()
        if task.if_missed == "keep"
    )
    return [
        f"{participant} is kept with {n} of their {n_tasks} tasks."
        for (participant, _, _, n_tasks), n in n_done.items()
        if n < n_tasks
    ]


def why_no_responses(file: TableFile) -> str:
    if "response" in file.raw:
        return f"In {file.path}, the column 'response' is empty. Fill it in, or use `catwarp import`."
    return f"{file.path} has no column 'response'. Give that name to the column of answers, or use `catwarp import`."


def notes_on_spelling(trials: pd.DataFrame, column: str) -> list[str]:
    """Notes on names that differ only in letter case, width of letters, leading zeros or a final full stop."""
    first_spelling: dict[str, str] = {}
    notes = []
    for name in trials[column].unique():
        plain = re.sub(LEADING_ZEROS, "", unicodedata.normalize("NFKC", name).casefold().removesuffix("."))
        other = first_spelling.setdefault(plain, name)
        if other != name:
            notes.append(f"The {column}s {other!r} and {name!r} are analysed apart. If they are one, spell them alike.")
    return notes


def _notes_on_one(copy: ParticipantCopy, trial_numbers: np.ndarray) -> list[str]:
    """The notes on one participant, whose rows have these trial numbers."""
    participant = copy.key.participant
    sequences = copy.sequences
    session = copy.file.session
    name = copy.file.path.name
    n_trials = len(trial_numbers)
    found = []
    if session and session.trials not in (None, n_trials):
        found.append(f"{name} has {n_trials} trials, but its session had {session.trials}.")
    if session and session.source == "human" and session.signs_of_automation:
        found.append(f"{participant} may not be a person ({joined(session.signs_of_automation)}), but is included.")
    for form in session.forms if session else ():
        if not form.done and any(answer is not None for answer in form.answers.values()):
            found.append(
                f"{participant} never handed in the questionnaire of phase {form.stage}. What they had entered counts"
                " as their answers, so one may be half typed."
            )
    if _has_gaps_before_training_ends(sequences, trial_numbers):
        found.append(f"{name}: trial numbers have gaps, so a model sees less than the participant did.")
    if any(map(_returns_to_training_too_often, sequences)):
        found.append(f"{name}: {participant} goes back from test to training. Are these several people?")
    if any(map(_lacks_feedback, sequences)):
        found.append(f"{name}: there are participants without any feedback, from whose trials a model learns nothing.")
    if any(map(_has_unexpected_feedback, sequences)):
        found.append(f"{name}: some feedback differs from the categories of {copy.key.design}. Is that the design?")
    return found


def _has_gaps_before_training_ends(sequences: Sequence[TrialSequence], trial_numbers: np.ndarray) -> bool:
    in_training = np.concatenate([sequence.in_training for sequence in sequences])
    last = trial_numbers[in_training].max(initial=0)
    return bool(last > np.sum(trial_numbers <= last))


def _returns_to_training_too_often(sequence: TrialSequence) -> bool:
    """Whether training follows a test more often than the design has it. Training after a pretest does not count."""
    teaches = np.trim_zeros([phase.teaches for phase in sequence.design.trial_phases], "f")
    in_design = sum(later and not earlier for earlier, later in pairwise(teaches))
    in_same_session = sequence.sessions[1:] == sequence.sessions[:-1]
    has_trained = np.cumsum(sequence.in_training)[:-1] > 0
    in_data = np.sum(sequence.in_training[1:] & ~sequence.in_training[:-1] & in_same_session & has_trained)
    return bool(in_data > in_design)


def _lacks_feedback(sequence: TrialSequence) -> bool:
    has_any = any(np.any(episode.feedback != NONE) for episode in sequence.episodes)
    return bool(sequence.design.schedule.training and sequence.design.categories) and not has_any


def _has_unexpected_feedback(sequence: TrialSequence) -> bool:
    if sequence.design.own_items or sequence.item_set.feedback_chances is not None:
        return False
    expected = sequence.item_set.categories[sequence.items]
    for stage in sequence.design.schedule.training:
        if stage.relabel:
            in_stage = sequence.stages == stage.number
            expected[in_stage] = sequence.design.items_as_labelled_in(stage).categories[sequence.items[in_stage]]
    differs = sequence.feedback != expected
    return bool(differs[sequence.had_feedback].any())
