"""What an inference is asked, and of whom: the formulas, and each sequence's values of their variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from catwarp.analyses.infer.people import Participant, Standing, participants_of
from catwarp.analyses.infer.population import Cell, Layout
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.errors import CatwarpError
from catwarp.estimation.options import ScoredPhase
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace
from catwarp.formulas.formula import Formula, term_name
from catwarp.formulas.predictors import Predictors
from catwarp.formulas.smallest_effect import smallest_effects
from catwarp.models.loading import settings_by_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName


@dataclass(frozen=True)
class Question:
    formulas: Sequence[Formula]  # there may be none
    sequences: Sequence[TrialSequence]
    predictors: Predictors  # with a row for each sequence
    phase: ScoredPhase

    @cached_property
    def participants(self) -> list[Participant]:
        cells = self.predictors.cell_names(self.predictors.table)
        return participants_of(
            self.sequences, list(map(Standing, cells, self.predictors.balanced_matrix())), self.phase
        )

    @property
    def is_one_factor(self) -> bool:
        return len(self.predictors.terms) == len(self.predictors.levels) == 1

    def asked_of(self, model: Model) -> dict[str, list[str]]:
        """The terms that are asked about, for each of this model's parameters that has any."""
        asked: dict[str, list[str]] = {}
        for formula in self.formulas:
            for owner, _, name in (outcome.rpartition(":") for outcome in formula.outcomes):
                if owner in ("", model.name) and name in model.parameters:
                    asked.setdefault(name, []).extend(map(term_name, formula.terms))
        return asked

    def layout(self, space: ParameterSpace) -> Layout:
        if not self.formulas:
            return Layout()
        terms = [each.term for each in self.predictors.coefficients]
        cells = self.predictors.cells
        return Layout(
            terms=("", *map(term_name, terms)),
            has_a_covariate=(False, *map(self.predictors.has_a_covariate, terms)),
            cells=tuple(
                Cell(name, row, self._a_condition_in(name, space))
                for name, row in zip(cells.index, self.predictors.balanced_matrix(cells), strict=True)
            ),
            is_paired=any(len(participant.conditions) > 1 for participant in self.participants),
        )

    def _a_condition_in(self, cell: str, space: ParameterSpace) -> str:
        """One of the cell's conditions, which must all have the same parameters."""
        standings = (pair for each in self.participants for pair in each.standings.items())
        conditions = sorted({condition for condition, standing in standings if standing.cell == cell})
        parts: dict[str, tuple[str, ...]] = {}
        for axis in (axis for axis in space.axes if axis.condition in conditions):
            if parts.setdefault(axis.name, axis.parts) != axis.parts:
                raise CatwarpError(
                    f"The conditions differ in what {axis.name} is a list of. Add `condition` to the formula, or"
                    " analyse them apart."
                )
        return conditions[0]


def is_in_ratios(model: Model, axis: FreeParameter) -> bool:
    """Whether a parameter's effects are ratios. Those of shares, and of a rate that may be 0, are differences."""
    usual_bounds = model.parameters[axis.name].fit or axis.bounds
    return not axis.parts and min(axis.bounds[0], usual_bounds[0]) > 0


def smallest_by_model(
    given: ByName | None, spaces: Sequence[ParameterSpace], question: Question
) -> dict[str, dict[str, float]]:
    """For each model, its parameters' smallest effects of interest, in the units of their terms."""
    found = {}
    for space, own in zip(spaces, settings_by_model(given, [space.model for space in spaces]), strict=True):
        smallest = smallest_effects(own, question.asked_of(space.model))
        for name in {axis.name for axis in space.axes if axis.name in own and is_in_ratios(space.model, axis)}:
            if smallest[name] == 1 or str(own[name]).startswith(("+", "-")):
                raise CatwarpError(
                    f"The effects of {name} are ratios, so its smallest effect is one too. For a rise of a quarter,"
                    f" write {name}=1.25."
                )
            smallest[name] = abs(np.log(smallest[name]))
        found[space.model.name] = smallest
    return found
