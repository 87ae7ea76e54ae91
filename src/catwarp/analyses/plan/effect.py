"""An effect that is put into simulated people, such as slow:c=0.5."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from catwarp.analyses.plan.filling_in import has_a_range, in_standard_units, mean_and_sd
from catwarp.data.session_record import TaskRecord
from catwarp.design.design import Design
from catwarp.design.presentation.questions import Question
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.study_file import Study
from catwarp.errors import CatwarpError, unknown
from catwarp.estimation.parameters.columns import known_columns
from catwarp.estimation.parameters.space import column_names
from catwarp.files.tables.cells import NUMBER
from catwarp.models.model import Model
from catwarp.models.parameters import ByName, Value
from catwarp.wording import joined

HOW_TO_WRITE = "Write it like slow:c=0.5 to multiply, or like slow:lapse=+0.1 to add."

Level = tuple[str, str]  # a variable, and its value


def levels_of(study: Study, cell: Cell, task: Task) -> dict[str, str]:
    """What the table of participants will say of this task: its condition, and any factors, order and so on."""
    record = TaskRecord.of(study, cell, task)
    return {"condition": task.condition} | {name: str(own) for name, own in (record.columns if record else {}).items()}


def questions_of(study: Study) -> dict[str, Question]:
    """The questions whose simulated answers a formula can use, by their names."""
    questions = [question for design in study.designs for question in design.questions if has_a_range(question)]
    return {question.name: question for question in reversed(questions)}


class Effect(NamedTuple):
    where: str  # as it was typed
    levels: tuple[Level, ...]  # all of which a task must have
    questions: tuple[Question, ...]  # the amount is for one standard deviation of their answers
    parameter: str
    column: str  # the same, or one share of it, such as w_size
    amount: float
    adds: bool  # or else multiplies

    @property
    def name(self) -> str:
        return f"{self.where}:{self.column}"

    @property
    def value(self) -> str:
        return f"{self.amount:+g}" if self.adds else f"{self.amount:g}"

    def __str__(self) -> str:
        return f"{self.name}={self.value}"

    @property
    def in_words(self) -> str:
        """Such as "c is multiplied by 0.5 where the condition is slow"."""
        words = [f"{self.column} is multiplied by {self.amount:g}"]
        if self.adds:
            words = [f"{self.column} is {'raised' if self.amount > 0 else 'lowered'} by {abs(self.amount):g}"]
        words += [f"for each standard deviation of {question.name}" for question in self.questions]
        if self.levels:
            words.append(f"where {joined(f'{variable} is “{level}”' for variable, level in self.levels)}")
        return " ".join(words)

    def applies_to(self, levels: Mapping[str, str]) -> bool:
        return all(levels[variable] == level for variable, level in self.levels)

    def changed_value(self, model: Model, design: Design, places: Mapping[str, float]) -> Value:
        """The parameter's value with this effect, for someone who has this model and these places in the questions."""
        parameter = model.parameters[self.parameter]
        values = np.atleast_1d(parameter.value_in(design, self.parameter, model.values.get(self.parameter))).astype(
            float
        )
        names = column_names(self.parameter, parameter.parts(design))
        if self.column not in names:
            raise CatwarpError(f"The effect {self} is in {design.name} too, which has only {joined(names)}.")
        is_own = np.array(names) == self.column
        times = np.prod([in_standard_units(question, places[question.name]) for question in self.questions])
        before = values[is_own].item()
        after = before + self.amount * times if self.adds else before * self.amount**times
        changed = np.where(is_own, after, values)
        if parameter.per and values[~is_own].any():  # the other shares give way
            changed[~is_own] *= (values.sum() - after) / values[~is_own].sum()
        if not parameter.allows(changed).all():
            allowed = "a whole number, " * parameter.whole + parameter.range_in_words
            raise CatwarpError(
                f"The effect {self} would take someone's {self.column} from {before:.3g} to {after:.3g}, but it must be"
                f" {f'a share of {values.sum():.3g}' if parameter.per else allowed}. Make the effect smaller, or give"
                f" {self.parameter} other values with --vary or -p."
            )
        return tuple(changed.tolist()) if parameter.per else changed.item()


def parse_effects(given: ByName | None, study: Study, model: Model) -> tuple[Effect, ...]:
    tasks = [levels_of(study, cell, task) for cell in study.cells for task in cell.tasks]
    return tuple(_effect(name, value, study, model, tasks) for name, value in (given or {}).items())


def _effect(name: str, value: object, study: Study, model: Model, tasks: Sequence[dict[str, str]]) -> Effect:
    where, _, column = (part.strip() for part in name.rpartition(":"))
    text = str(value).strip().replace("−", "-").replace(",", ".")
    if not where or not re.fullmatch(NUMBER, text) or not np.isfinite(float(text)):
        raise CatwarpError(f"{name}={value} is no effect. {HOW_TO_WRITE}")
    parts = [_part(each.strip(), study, tasks) for each in ([where] if _is_a_level(where, tasks) else where.split("&"))]
    effect = Effect(
        where=where,
        levels=tuple(each for each in parts if not isinstance(each, Question)),
        questions=tuple(each for each in parts if isinstance(each, Question)),
        parameter=_parameter(column, model, study),
        column=column,
        amount=float(text),
        adds=text[0] in "+-",
    )
    applies = [effect.applies_to(each) for each in tasks]
    if effect.amount == (0 if effect.adds else 1):
        raise CatwarpError(f"The effect {effect} changes nothing. {HOW_TO_WRITE}")
    if not any(applies):
        raise CatwarpError(f"The effect {effect} changes nothing, because no task has all of these levels at once.")
    if all(applies) and not effect.questions:
        raise CatwarpError(f"The effect {effect} would be in every task, so nothing would differ. Use -p or --vary.")
    if effect.questions and not effect.adds and not effect.amount:
        raise CatwarpError(f"The effect {effect} is a ratio for each standard deviation, so it must be above 0.")
    return effect


def _is_a_level(name: str, tasks: Sequence[dict[str, str]]) -> bool:
    return any(name in each.values() for each in tasks)


def _part(name: str, study: Study, tasks: Sequence[dict[str, str]]) -> Level | Question:
    """Find a condition, a level or a question. Any level can be written like pace[slow], as a formula's terms are."""
    in_full = {f"{variable}[{level}]": (variable, level) for each in tasks for variable, level in each.items()}
    if name in in_full:
        return in_full[name]
    bare = [level for level in in_full.values() if level[0] in ("condition", *study.factors)]
    numeric = {
        own: question
        for own, question in questions_of(study).items()
        if question.type != "single choice" and mean_and_sd(question)[1]
    }
    found = [level for level in bare if level[1] == name]
    if len(study.factors) == 1:  # whose levels are the conditions
        found = found[-1:]
    if len(found) > 1:
        raise CatwarpError(
            f"{name} could be {joined((f'{each}[{name}]' for each, _ in found), None, 'or')}. Say which."
        )
    if not found and name not in numeric:
        names = dict.fromkeys([*(level for _, level in bare), *numeric])
        raise CatwarpError(f"In --effect: {unknown('condition, level or numeric question', name, names)}")
    return found[0] if found else numeric[name]


def _parameter(column: str, model: Model, study: Study) -> str:
    known = {name: own for design in study.designs for name, own in known_columns(model, design).items()}
    if column not in known:
        if shares := [name for name, own in known.items() if own == column]:
            raise CatwarpError(f"{column} is a list, so give the effect to one of {joined(shares, None, 'or')}.")
        raise CatwarpError(f"In --effect: {unknown('parameter', column, known)}")
    if not model.parameters[known[column]].matters_in(study.designs):
        raise CatwarpError(f"An effect on {column} changes nothing, because no phase of this study uses it.")
    return known[column]
