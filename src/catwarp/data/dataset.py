"""A lab's data, read and checked: what every analysis starts from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from catwarp.data.attendance import WITH_OTHER_TASKS
from catwarp.data.exclusions import Exclusions, apply_exclusions
from catwarp.data.notes import (
    as_one_message,
    notes_on_missed_sessions,
    notes_on_participants,
    notes_on_repeat_takers,
    notes_on_spelling,
    why_no_responses,
)
from catwarp.data.quality import reached_criterion
from catwarp.data.questionnaires import answers_of_people, with_answers
from catwarp.data.reading.design_versions import with_one_design_for_each_name
from catwarp.data.reading.exported_copies import without_exported_copies
from catwarp.data.reading.raw_tables import RawTables, read_raw_tables
from catwarp.data.reading.table_designs import with_designs, with_tasks
from catwarp.data.reading.table_files import is_of_design, joined_trials
from catwarp.data.records import Record
from catwarp.data.sequences.cautions import condition_notes
from catwarp.data.sequences.retention import with_memory_carried
from catwarp.data.sequences.sequence import KEY_COLUMNS, ParticipantKey, TrialSequence
from catwarp.data.sequences.splitting import split_into_sequences
from catwarp.data.sequences.study_tasks import Tasks, with_tasks_joined
from catwarp.data.session_record import SessionRecord
from catwarp.design.design import Design
from catwarp.design.design_file import Designs, design_beside, load_designs
from catwarp.design.phases.kinds import in_phase_that_asks
from catwarp.design.study.study_file import Study, load_study
from catwarp.errors import CatwarpError, warn
from catwarp.files.disk import PathLike, Paths


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Trials that were read and checked. Get them from `read_data`, and pass them to any analysis.

    Attributes:
        trials: The trial table, without excluded participants and practice runs. If you edit it in place, analyses
            follow the edit, but do not check it. To have it checked, pass the edited table itself, or
            any subset of its rows. It carries its designs with it.
        participants: A row for each participant who was read and not excluded, and for each of their conditions. It
            has their answers to any questionnaires, their checks, their points and their bonus. A study can add a
            column for each factor, and `order`, `position` and `session`.
        excluded: A row for each participant who was left out, with the `reason`.
        designs: Each design in the data, by its name.
        notes: What catwarp noticed while reading, as sentences.
    """

    trials: pd.DataFrame
    designs: dict[str, Design]
    excluded: pd.DataFrame
    notes_on_files: list[str]
    records: dict[ParticipantKey, Record | None]
    tasks: Tasks  # of those whose study has factors, or several tasks for each person
    raw_tables: RawTables
    study: Study | None  # if one was given
    trials_as_read: pd.DataFrame  # to notice changes to `trials`; it shares their memory until then
    sequences_as_read: list[TrialSequence] | None  # None if any were left out, which can change the others' items

    @cached_property
    def notes(self) -> list[str]:
        rows = (row for row in self.excluded.itertuples() if not str(row.reason).startswith(WITH_OTHER_TASKS))
        exclusions = [f"Excluded {row.participant}: {row.reason}." for row in rows]
        return list(dict.fromkeys(self.notes_on_files + exclusions))

    @cached_property
    def sequences(self) -> list[TrialSequence]:
        sequences = self.sequences_as_read
        if sequences is None or self.was_edited:
            sequences = split_into_sequences(self.trials, self.designs)
        return with_memory_carried(with_tasks_joined(sequences, self.tasks), self.records)

    @cached_property
    def participants(self) -> pd.DataFrame:
        rows = []
        for sequence in self.sequences:
            record = self.records.get(sequence.key)
            row = {
                **sequence.key._asdict(),
                "condition": sequence.condition,
                **(self.tasks[sequence.key].columns if sequence.key in self.tasks else {}),
                "trials": len(sequence.items),
                "blocks": sequence.training_blocks,
                "reached_criterion": reached_criterion(sequence),
                "status": record.status if record else "",
                "strategy": self.typed_strategy(sequence),
            }
            rows.append(row)
        records = [self.records.get(sequence.key) for sequence in self.sequences]
        return with_answers(pd.DataFrame(rows), answers_of_people(records))

    @property
    def present_designs(self) -> list[Design]:
        """The designs as the study's files have them now, since a lab may mark a question as identifying later."""
        exclusions = Exclusions(self.study)
        studies = {id(study): study for study in map(exclusions.study_of, self.raw_tables.files) if study}
        designs = []
        for study in studies.values():
            for condition in study.conditions:
                with suppress(CatwarpError):  # the data may have been copied without them
                    designs.append(design_beside(condition.design, study.folder))
        return designs

    @property
    def n_people(self) -> int:
        return len({sequence.person for sequence in self.sequences})

    @property
    def designs_of_conditions(self) -> list[Design]:
        return list({(each.design.name, each.condition): each.design for each in self.sequences}.values())

    @property
    def was_edited(self) -> bool:
        return not self.trials.equals(self.trials_as_read)

    def typed_strategy(self, sequence: TrialSequence) -> str:
        record = self.records.get(sequence.key)
        return record.strategy if isinstance(record, SessionRecord) else ""

    @property
    def has_other_answers(self) -> bool:
        """Whether any trial asked for something other than a category, such as a rating, a feature or a group."""
        phases = self.trials["phase"]
        return not np.all(in_phase_that_asks("category", phases) | in_phase_that_asks("nothing", phases))

    def require_responses(self, or_accuracy: bool = False) -> None:
        """Refuse a table that serves only `predict`. With `or_accuracy`, to know right from wrong is enough."""
        if (self.trials["response"] == "").all():
            if any(sequence.other_response.any() for sequence in self.sequences):
                if or_accuracy:
                    return
                raise CatwarpError(
                    "These data say only whether each response was right, and not what it was. They serve for a report."
                    " For anything else, import them with `response`."
                )
            if not any(sequence.asks_category.any() for sequence in self.sequences):
                raise CatwarpError("No phase of these data asks for a category, so there are no responses to score.")
            raise CatwarpError(f"There are no responses in these data. {why_no_responses(self.raw_tables.files[0])}")

    def __repr__(self) -> str:
        return f"<Data: {self.n_people} participants, {len(self.trials)} trials, {', '.join(self.designs)}>"


DataLike: TypeAlias = Data | pd.DataFrame | Paths


def read_data(data: DataLike, design: Designs | None = None, *, study: PathLike | None = None) -> Data:
    """Read and check trial tables, and apply the study's exclusions.

    Args:
        data: A file, a folder to search, a list of files and folders, one DataFrame, or data that were read before.
        design: The design of any table that has no JSON record beside it and does not name a bundled design.
            Give a list if its column `design` names several.
        study: The study file with the exclusion rules, if it is not in a folder above the data.

    Returns:
        The data, with `trials`, `participants`, `excluded`, `designs` and `notes`. Any notes also come as a warning.

    Example:
        >>> simulation = catwarp.simulate_participants("shj-1", "alcove", n=3, seed=1, out="simulated")
        >>> len(catwarp.read_data("simulated").participants)
        3
    """
    return _read_data(data, design, study, keeps_unfinished=False)


def read_to_export(data: DataLike, design: Designs | None, study: PathLike | None) -> Data:
    """Like `read_data`, but it keeps the trials of unfinished sessions, which `excluded` still lists.

    Someone who left an online session may have meant to withdraw, so their trials are not among these.
    """
    if not isinstance(data, Data) or study is not None:
        return _read_data(data, design, study, keeps_unfinished=True)
    data = read_data(data, design)
    whole = _checked_data(data.raw_tables, data.study, keeps_unfinished=True)
    is_unfinished = ~pd.MultiIndex.from_frame(whole.trials[KEY_COLUMNS]).isin(list(data.records))
    return replace(whole, trials=pd.concat([data.trials, whole.trials[is_unfinished]], ignore_index=True))


def _read_data(data: DataLike, design: Designs | None, study: PathLike | None, keeps_unfinished: bool) -> Data:
    given = load_designs(design)
    if isinstance(data, Data):
        if given:
            _refuse_another_design(data, given)
        if study is None:
            return replace(data) if data.was_edited else data  # a copy works out its sequences afresh
        _refuse_changed_trials(data)
        raw_tables = data.raw_tables
    else:
        raw_tables = read_raw_tables(data, given)
    result = _checked_data(raw_tables, None if study is None else load_study(study), keeps_unfinished)
    if result.notes:
        warn([as_one_message(result.notes)])
    return result


def _refuse_another_design(data: Data, given: list[Design]) -> None:
    for file in data.raw_tables.files:
        if not any(is_of_design(file.record, file.design, each) for each in given):
            raise CatwarpError(
                f"These data were read with the design {file.design.name}, and the {given[0].name} given here differs"
                " from it. Leave out `design`, or give the files or the DataFrame, so that they are read afresh."
            )


def _refuse_changed_trials(data: Data) -> None:
    if data.was_edited:
        raise CatwarpError(
            "The trials of these data were changed after reading, and applying a study's rules would undo that."
            " Give `study` when you first read them, or give `data.trials` itself."
        )


def _checked_data(raw_tables: RawTables, study: Study | None, keeps_unfinished: bool) -> Data:
    files, notes_on_designs = with_one_design_for_each_name(raw_tables.files)
    all_trials, copies = joined_trials(files)
    copies, notes_on_exports = without_exported_copies(copies)
    exclusions = Exclusions(study)
    included, excluded = apply_exclusions(copies, all_trials, exclusions, raw_tables.without_trials, keeps_unfinished)
    tasks = {
        copy.key: task
        for copy in included
        if (task := exclusions.task_of(copy.file) or raw_tables.carried_tasks.get(copy.key))
    }

    is_included = np.zeros(len(all_trials), bool)
    for copy in included:
        is_included[copy.rows] = True
    trials = all_trials[is_included].reset_index(drop=True)
    notes = raw_tables.notes + notes_on_designs + notes_on_exports
    notes += notes_on_participants(included, all_trials)
    notes += notes_on_repeat_takers(included)
    notes += notes_on_missed_sessions({key: task for key, task in tasks.items() if key not in raw_tables.carried_tasks})
    sequences = [sequence for copy in included for sequence in copy.sequences]
    notes += condition_notes(sequences)
    for column in "condition", "source", "participant":
        notes += notes_on_spelling(trials, column)
    designs: dict[str, Design] = {}
    for copy in included:  # of a design's versions, the first with the most questions stands for all
        versions = designs.get(copy.key.design, copy.file.design), copy.file.design
        designs[copy.key.design] = max(versions, key=lambda design: len(design.questions))
    records = {copy.key: copy.file.record for copy in included}
    trials = with_tasks(with_designs(trials, designs.values()), tasks)
    notes = list(dict.fromkeys(notes))
    as_read = sorted(sequences, key=lambda sequence: sequence.rows.min()) if is_included.all() else None
    return Data(trials, designs, excluded, notes, records, tasks, raw_tables, study, trials.copy(deep=False), as_read)
