"""Which answers an export has, and its table of participants. The closing question counts as one called strategy."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from catwarp.data.dataset import Data
from catwarp.data.exporting.new_ids import Ids
from catwarp.data.questionnaires import cells_of, columns_of_questions, identifying_names, questions_in
from catwarp.data.records import Record
from catwarp.data.sequences.sequence import KEY_COLUMNS
from catwarp.data.session_record import SessionRecord
from catwarp.design.columns import COLUMNS, TASK_COLUMNS
from catwarp.design.design import Design
from catwarp.design.presentation.session_pages import STRATEGY
from catwarp.wording import joined

WHO = ["participant", "source", "design", "condition"]
OUTCOMES = {
    "trials": "How many trials the participant had",
    "blocks": "How many blocks of training they had",
    "reached_criterion": "Whether they reached the criterion; empty if there is none",
    "status": "How their session ended",
}


class Participants(NamedTuple):
    table: pd.DataFrame
    codebook: dict[str, str]


def question_names(data: Data) -> list[str]:
    return list(dict.fromkeys([*(question.name for question in questions_in(data.records.values())), STRATEGY]))


def shared_answers(data: Data, included: Collection[str], given: Iterable[Design]) -> list[str]:
    """The names of the questions whose answers are exported: those that identify nobody, and those `included`."""
    private = {STRATEGY, *identifying_names([*given, *data.present_designs], data.records.values())}
    return [name for name in question_names(data) if name not in private or name in included]


def left_out_cautions(data: Data, shared: Collection[str]) -> list[str]:
    answered = {name for record in data.records.values() for name in _answered_in(record)}
    left_out = [name for name in question_names(data) if name in answered and name not in shared]
    if not left_out:
        return []
    return [
        f"The answers to {joined(left_out)} could identify someone, and are left out. To export those to one question,"
        f" add its name, as in --include {left_out[0]}. To export them all, add --include text."
    ]


def _answered_in(record: Record | None) -> list[str]:
    if not isinstance(record, SessionRecord):
        return []
    names = [name for form in record.forms for answers in (form.answers, *form.earlier_tries) for name in answers]
    return [*names, STRATEGY] if record.strategy else names


def with_only_answers(shared: Collection[str], data: Data) -> Data:
    """The data without any other answer, so that no later step of an export can give one away."""
    return replace(data, records={who: _with_only(shared, record) for who, record in data.records.items()})


def _with_only(shared: Collection[str], record: Record | None) -> Record | None:
    def kept(answers: dict[str, Any]) -> dict[str, Any]:
        return {name: answer for name, answer in answers.items() if name in shared}

    if not isinstance(record, SessionRecord):
        return record
    content = record.as_dict()
    if STRATEGY not in shared:
        content.pop(STRATEGY, None)
    for form in content.get("forms", []):
        form["answers"] = kept(form.get("answers", {}))
        form["earlier_tries"] = [kept(answers) for answers in form.get("earlier_tries", [])]
    return SessionRecord.model_validate(content)


def participants_to_export(data: Data, ids: Ids, shared: Collection[str]) -> Participants | None:
    """The table of those who are analysed, in the order of their exported IDs. None if the records add nothing."""
    meanings = _meanings(data, shared)
    added = {name: " Or, in other sessions: ".join(meanings[name]) for name in data.participants if name in meanings}
    of_tasks = {
        name: TASK_COLUMNS.get(name, f"The condition's level of the factor {name}")
        for task in data.tasks.values()
        for name in task.columns
    }
    added = {f"{name}.answer" if name in of_tasks else name: meaning for name, meaning in added.items()}
    if not added and not of_tasks:
        return None
    codebook = {name: COLUMNS[name] for name in WHO} | of_tasks | OUTCOMES | added
    keys = [sequence.key for sequence in data.sequences]
    table = data.participants[list(codebook)].assign(participant=[ids[who] for who in keys])
    excluded = set(data.excluded[KEY_COLUMNS].itertuples(index=False, name=None))
    return Participants(table[[who not in excluded for who in keys]].sort_values(WHO), codebook)


def _meanings(data: Data, shared: Collection[str]) -> dict[str, list[str]]:
    """What each column that the records add has meant in any session."""
    meanings = defaultdict(set)
    columns = columns_of_questions(data.records.values())
    for record in data.records.values():
        for cell in cells_of(record, columns):
            if not cell.question or cell.question in shared:
                meanings[cell.column].add(cell.meaning)
        if isinstance(record, SessionRecord) and record.strategy:
            meanings[STRATEGY].add("What was typed in answer to the closing question")
    return {name: sorted(own) for name, own in meanings.items()}
