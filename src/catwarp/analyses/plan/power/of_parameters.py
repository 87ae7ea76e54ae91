"""The power for an effect on a model's parameter, by `infer`."""

from catwarp.analyses.plan.power.planned_analysis import Fitting, PlannedAnalysis, Sought
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.errors import CatwarpError


def planned_inference(sought: Sought, fitting: Fitting, population: StudyPopulation) -> PlannedAnalysis:
    raise CatwarpError(
        f"power cannot plan for the parameter {sought.formula.outcomes[0]} yet. Put a measure on the left of --formula,"
        " such as accuracy."
    )
