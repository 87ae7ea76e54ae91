"""A study's conditions, their factors, and which of them one person sits."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from catwarp.design.columns import PARTICIPANT_COLUMNS, TASK_COLUMNS
from catwarp.design.names import ColumnName, ConditionName, refuse_repeats
from catwarp.errors import unknown
from catwarp.files.settings import Settings, added
from catwarp.wording import joined

EVERY_CONDITION = "condition"  # in `within`, for a study without factors
MAX_TASKS = 26  # of one person, so that each has a letter
Orders = Annotated[tuple[tuple[str, ...], ...], Field(min_length=1, max_length=120)]


class Condition(Settings):
    name: ConditionName
    """The condition's name in the trial table."""
    design: str
    """A bundled design, or a file whose path starts at the study file."""
    factors: dict[ColumnName, ConditionName] = added({})
    """Its level of each factor, as in `{ pace = "slow", difficulty = "easy" }`. Every combination of levels needs
    exactly one condition."""
    session: Annotated[int, Field(ge=1, le=MAX_TASKS)] | None = added(None)
    """The session in which everyone sits it, as for a retention test. Conditions without one are spread evenly over the
    other sessions."""
    keys: Orders = ((),)
    """The orders of the response keys to counterbalance, as in `[["a", "b"], ["b", "a"]]`. By default everyone has the
    design's. Whoever has the first order in one task has the first in all."""
    features: Orders = ((),)
    """The orders of the features to counterbalance. Each says which feature shows each dimension. By default everyone
    has the design's."""

    def levels(self, factors: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.name if factor == EVERY_CONDITION else self.factors[factor] for factor in factors)


def factors_of(conditions: Sequence[Condition]) -> dict[str, tuple[str, ...]]:
    """Each factor's levels, in the order in which the conditions first name them."""
    named = defaultdict(list)
    for condition in conditions:
        for factor, level in condition.factors.items():
            named[factor].append(level)
    return {factor: tuple(dict.fromkeys(levels)) for factor, levels in named.items()}


def groups_of(conditions: Sequence[Condition], within: Sequence[str]) -> dict[str, list[Condition]]:
    """The conditions that one person sits, by the name of each group of people."""
    if not within:
        return {condition.name: [condition] for condition in conditions}
    between = [factor for factor in factors_of(conditions) if factor not in within]
    groups = defaultdict(list)
    for condition in conditions:
        groups[", ".join(condition.levels(between))].append(condition)
    return dict(groups)


def check_conditions(conditions: Sequence[Condition], within: Sequence[str]) -> None:
    refuse_repeats("condition", [condition.name for condition in conditions])
    factors = factors_of(conditions)
    _check_factors(conditions, factors)
    refuse_repeats("factor", within)
    for factor in within:
        if not factors and factor != EVERY_CONDITION:
            raise ValueError(
                f"`within` names {factor}, but no condition has `factors`. Add them, or for everyone to sit every"
                f' condition, write within = ["{EVERY_CONDITION}"].'
            )
        if factors and factor not in factors:
            raise ValueError(f"within: {unknown('factor', factor, list(factors))}")
    for group in groups_of(conditions, within).values():
        _check_group(group)


def _check_factors(conditions: Sequence[Condition], factors: dict[str, tuple[str, ...]]) -> None:
    refuse_repeats("factor", factors)
    for factor, levels in factors.items():
        if factor.casefold() in (*PARTICIPANT_COLUMNS, *TASK_COLUMNS, "booth", "cell", "effect", "excluded"):
            raise ValueError(f"A factor cannot be called {factor}, because catwarp has such a column. Rename it.")
        if lacking := [condition.name for condition in conditions if factor not in condition.factors]:
            raise ValueError(f"The condition {lacking[0]} has no level of {factor}. Give every condition every factor.")
        refuse_repeats(f"level of {factor} called", levels)
        if len(levels) == 1:
            raise ValueError(f"Every condition has {factor} = {levels[0]}. Add another level, or remove that factor.")
    if not factors:
        return
    by_levels = defaultdict(list)
    for condition in conditions:
        by_levels[condition.levels(list(factors))].append(condition.name)
    for levels, names in by_levels.items():
        if len(names) > 1:
            raise ValueError(
                f"The conditions {joined(names)} share {_in_words(factors, levels)}. Correct a level, or add a factor"
                " that tells them apart."
            )
    for levels in itertools.product(*factors.values()):
        if levels not in by_levels:
            raise ValueError(
                f"No condition has {_in_words(factors, levels)}. Add one, or check the spelling of the levels. For"
                " conditions that are not crossed, use one factor with a level for each."
            )


def _in_words(factors: dict[str, tuple[str, ...]], levels: Sequence[str]) -> str:
    return joined(f"{factor} = {level}" for factor, level in zip(factors, levels, strict=True))


def _check_group(group: Sequence[Condition]) -> None:
    if len(group) > MAX_TASKS:
        raise ValueError(f"One person would sit {len(group)} conditions, but the limit is {MAX_TASKS}.")
    for key, (first, second) in itertools.product(("keys", "features"), itertools.pairwise(group)):
        if len(getattr(first, key)) != len(getattr(second, key)):
            raise ValueError(
                f"One person sits both {first.name} and {second.name}, and keeps their order of {key} from one to the"
                f" other. So list as many orders of `{key}` in one as in the other."
            )
