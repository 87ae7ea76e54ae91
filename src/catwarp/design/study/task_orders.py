"""The orders in which people sit their conditions, and the session in which each comes."""

import itertools
import math
from collections.abc import Sequence
from operator import itemgetter
from typing import Literal

from catwarp.design.study.conditions import Condition
from catwarp.wording import counted

Ordering = Literal["latin square", "all", "as listed"]
TaskOrder = list[tuple[int, Condition]]  # each task's session, and its condition
MAX_ORDERS = 720


def latin_square(n: int) -> list[tuple[int, ...]]:
    """Orders in which each of `n` tasks comes equally often in each place, and right after each other task.

    This is the square of Williams (1949). For an odd number it takes its mirror image too.
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % n for place in range(n)]  # 0, 1, n − 1, 2, n − 2, …
    rows = [tuple((task + step) % n for task in first) for step in range(n)]
    return rows + [row[::-1] for row in rows] if n % 2 and n > 1 else rows


def task_orders(group: Sequence[Condition], ordering: Ordering, n_sessions: int) -> list[TaskOrder]:
    """Each order of one person's conditions. Those that have a `session` change places only with each other."""
    parts = _parts(group, n_sessions)
    if math.prod(_n_orders(len(conditions), ordering) for _, conditions in parts) > MAX_ORDERS:
        raise ValueError(
            f"{len(group)} conditions would have more than {MAX_ORDERS} orders. Give `order` a value that has fewer."
        )
    of_parts = [
        [
            [(session, conditions[index]) for session, index in zip(sessions, order, strict=True)]
            for order in _orders(len(conditions), ordering)
        ]
        for sessions, conditions in parts
    ]
    return [sorted(itertools.chain(*each), key=itemgetter(0)) for each in itertools.product(*of_parts)]


def _orders(n: int, ordering: Ordering) -> list[tuple[int, ...]]:
    if ordering == "all":
        return list(itertools.permutations(range(n)))
    return latin_square(n) if ordering == "latin square" else [tuple(range(n))]


def _n_orders(n: int, ordering: Ordering) -> int:
    return math.factorial(n) if ordering == "all" else len(_orders(n, ordering))


def _parts(group: Sequence[Condition], n_sessions: int) -> list[tuple[list[int], list[Condition]]]:
    """The sets of conditions that change places with each other, each with the sessions of those places."""
    parts = []
    for session in sorted({condition.session for condition in group if condition.session}):
        own = [condition for condition in group if condition.session == session]
        if session > n_sessions:
            raise ValueError(
                f"{own[0].name} is in session {session}, but the study has {n_sessions}. Under [sessions], give the"
                " `count` and the days between them."
            )
        parts.append(([session] * len(own), own))
    others = [condition for condition in group if not condition.session]
    free = sorted(set(range(1, n_sessions + 1)) - {condition.session for condition in group})
    if len(others) < len(free):
        raise ValueError(
            f"Session {free[len(others)]} would be empty, because a person sits {counted(len(group), 'condition')}."
            " Give each session a condition, and say under `within` which factors vary within a person."
        )
    if others and not free:
        raise ValueError(f"Every session has conditions of its own, so {others[0].name} needs a `session` too.")
    if others:
        parts.append(([free[place * len(free) // len(others)] for place in range(len(others))], others))
    return parts
