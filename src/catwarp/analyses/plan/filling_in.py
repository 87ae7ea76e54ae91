"""What a simulated participant does besides trials: it passes every check, and answers other questions at random."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from catwarp.data.session_record import FormRecord
from catwarp.design.design import Design
from catwarp.design.presentation.questions import Answer, Entered, Question

USUAL_SPAN = 50  # of a number that has only one limit, or none


def has_a_range(question: Question) -> bool:
    """Whether its answers lie in a row, so that a person's place from 0 to 1 gives theirs."""
    return question.type in ("number", "rating", "single choice") and not question.has_right_answer


def simulated_forms(design: Design, places: Mapping[str, float], random: np.random.Generator) -> list[FormRecord]:
    """`places` has the person's place in each question that has a range."""
    forms = []
    for stage in design.schedule.questionnaires:
        answers = {
            each.name: answer_at(each, places[each.name]) if has_a_range(each) else each.answer(_entered(each, random))
            for each in stage.phase.questions
        }
        passed = True if stage.phase.checks_comprehension else None
        forms.append(FormRecord(stage=stage.number, answers=answers, done=True, passed=passed))
    return forms


def answer_at(question: Question, place: float) -> Answer:
    if question.type == "number":
        return question.answer(_number(question, place))
    return question.answer([_one_of(len(question.labels), place)])


def in_standard_units(question: Question, place: float) -> float:
    """How many standard deviations a numeric answer lies above the mean."""
    mean, sd = mean_and_sd(question)
    return (np.array(answer_at(question, place), float).item() - mean) / sd


@cache
def mean_and_sd(question: Question) -> tuple[float, float]:
    answers = np.array([answer_at(question, place) for place in (np.arange(2000) + 0.5) / 2000], float)
    return float(answers.mean()), float(answers.std())


def _one_of(count: int, place: float) -> int:
    return min(int(place * count), count - 1)


def _entered(question: Question, random: np.random.Generator) -> Entered:
    if question.has_right_answer:
        return question.rightly_entered
    if question.type == "text":
        return f"Simulated answer {random.integers(1000)}"
    n_options = len(question.labels)
    return random.choice(n_options, random.integers(n_options) + 1, replace=False).tolist()


def _number(question: Question, place: float) -> str:
    low = question.min if question.min is not None else 0 if question.max is None else min(0, question.max - USUAL_SPAN)
    high = low + USUAL_SPAN if question.max is None else question.max
    low, high = np.clip([low, high], -1e14, 1e14)  # as many digits as can be typed
    if question.decimals:
        return np.format_float_positional(np.clip(round(low + place * (high - low), 2), low, high), trim="0")
    return str(math.ceil(low) + _one_of(max(1, math.floor(high) - math.ceil(low) + 1), place))
