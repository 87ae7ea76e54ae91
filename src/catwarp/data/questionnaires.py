"""What sessions' records add to the table of participants: their checks, their score, and each question's answer."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from catwarp.data.records import Record
from catwarp.data.session_record import FormRecord, SessionRecord
from catwarp.design.columns import PARTICIPANT_COLUMNS
from catwarp.design.design import Design
from catwarp.design.phases.phase import Phase
from catwarp.design.presentation.questions import Question

SCORES = {
    "comprehension_tries": "How many tries at comprehension checks were handed in",
    "comprehension_passed": "Whether every comprehension check was passed; empty if one was never finished",
    "attention_checks": "How many attention checks came",
    "attention_failed": "How many of those were failed",
    "points": "The points that all trials earned",
    "bonus": "The bonus that the trials earned, in the design's currency",
}


class Cell(NamedTuple):
    column: str
    value: Any
    meaning: str
    question: str = ""  # the name of the one that it answers


def answer_table(records: Iterable[Record | None]) -> pd.DataFrame:
    """A row for each record. It has no columns unless some design has questions, checks, points or a bonus."""
    return _as_table(_cells_by_record(list(records)))


def answers_of_people(records: Sequence[Record | None]) -> pd.DataFrame:
    """The same, but a task that did not ask a question has the answer that the person first gave in another."""
    cells = _cells_by_record(records)
    tasks_of_person = defaultdict(list)
    for place, record in enumerate(records):
        if isinstance(record, SessionRecord) and record.task:
            tasks_of_person[record.task.study, record.source, record.participant].append((record.position, place))
    for tasks in tasks_of_person.values():
        answers = [cell for _, place in sorted(tasks, reverse=True) for cell in cells[place] if cell.question]
        for _, place in tasks:
            cells[place] = answers + cells[place]  # of several in one column, the last counts
    return _as_table(cells)


def _cells_by_record(records: Sequence[Record | None]) -> list[list[Cell]]:
    columns = columns_of_questions(records)
    return [list(cells_of(record, columns)) for record in records]


def _as_table(rows: list[list[Cell]]) -> pd.DataFrame:
    table = pd.DataFrame([{cell.column: cell.value for cell in cells} for cells in rows], dtype=object)
    return table[sorted(table, key=lambda name: name not in PARTICIPANT_COLUMNS)].convert_dtypes()


def with_answers(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Join the two. A question called like one of the table's own columns becomes, say, `confidence.answer`."""
    return table.join(answers.rename(columns={name: f"{name}.answer" for name in table}))


def columns_of_questions(records: Iterable[Record | None]) -> dict[Question, str]:
    """Each question's column. Answers of different types or scales never share one, and get names like `ease.of_5`."""
    forms = {
        question: f"of_{question.scale}" if question.type == "rating" else question.type.replace(" ", "_")
        for question in questions_in(records)
    }
    n_forms = Counter(name for name, _ in {(question.name, form) for question, form in forms.items()})
    return {each: each.name if n_forms[each.name] == 1 else f"{each.name}.{form}" for each, form in forms.items()}


def cells_of(record: Record | None, columns: dict[Question, str]) -> Iterator[Cell]:
    if not isinstance(record, SessionRecord):
        return
    phases = phases_of(record)
    for name, value in _scores(record, phases).items():
        yield Cell(name, value, SCORES[name])
    forms = {form.stage: form for form in record.forms}
    for stage, phase in enumerate(phases, start=1):
        for question in phase.questions:
            yield from _answer(question, columns[question], forms.get(stage, FormRecord(stage=stage)))


def phases_of(record: SessionRecord) -> list[Phase]:
    """The phases of this very session. A lab may add or reword questions while its study runs."""
    return _parsed(json.dumps(record.design["phases"]))


@lru_cache(maxsize=200)
def _parsed(phases: str) -> list[Phase]:
    return [Phase.parse(phase, "A session's record") for phase in json.loads(phases)]


def questions_in(records: Iterable[Record | None]) -> list[Question]:
    """Each question that these sessions had, once for each of its versions."""
    sessions = (record for record in records if isinstance(record, SessionRecord))
    return list(dict.fromkeys(each for record in sessions for phase in phases_of(record) for each in phase.questions))


def identifying_names(designs: Iterable[Design], records: Iterable[Record | None]) -> set[str]:
    """The questions that could identify someone, according to any of these designs or sessions."""
    questions = [*questions_in(records), *(question for design in designs for question in design.questions)]
    return {question.name for question in questions if question.identifying}


def n_tries(form: FormRecord) -> int:
    return len(form.earlier_tries) + form.done


def _scores(record: SessionRecord, phases: list[Phase]) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    if checks := [stage for stage, phase in enumerate(phases, start=1) if phase.checks_comprehension]:
        forms = [form for form in record.forms if form.stage in checks]
        is_settled = record.failed_comprehension or sum(form.done for form in forms) == len(checks)
        scores["comprehension_tries"] = sum(map(n_tries, forms))
        scores["comprehension_passed"] = not record.failed_comprehension if is_settled else None
    if any(phase.attention_checks for phase in phases):
        scores["attention_checks"] = len(record.attention_checks)
        scores["attention_failed"] = record.failed_attention_checks
    if any(phase.gives_points for phase in phases):
        scores["points"] = record.points
    if record.design.get("bonus"):
        scores["bonus"] = record.bonus
    return scores


def _answer(question: Question, column: str, form: FormRecord) -> Iterator[Cell]:
    name = question.name
    if form.done and name not in form.answers:
        return  # an export has left it out
    answer = form.answers.get(name)
    if question.type != "multiple choice":
        yield Cell(column, answer, _meaning(question), name)
        return
    yield Cell(column, "; ".join(answer) if answer else None, _meaning(question), name)
    for option in question.options:
        is_ticked = int(option in (answer or ())) if answer or form.done else None
        yield Cell(f"{column}.{option}", is_ticked, f"1 if “{option}” was ticked under {name}, 0 if not", name)


def _meaning(question: Question) -> str:
    options = "; ".join(question.options)
    words = "; ".join(label.replace("\n", " = ", 1) for label in question.labels if "\n" in label)
    how = {
        "number": "A number",
        "text": "A typed answer",
        "single choice": f"One of: {options}",
        "multiple choice": f"Any of: {options}",
        "rating": f"A rating from 1 to {question.scale}" + (f" ({words})" if words else ""),
    }[question.type]
    right = f". The last try counts, and the right answer is {'; '.join(question.correct)}" if question.correct else ""
    return f"“{question.text}” {how}{right}"
