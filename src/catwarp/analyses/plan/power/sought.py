"""The formula and the term that a plan is for. Unless they are given, they follow from the effect."""

from catwarp.analyses.plan.effect import Effect
from catwarp.analyses.plan.power.planned_analysis import Sought
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.behaviour.measures import NAMES, measures_called
from catwarp.design.study.study_file import Study
from catwarp.errors import CatwarpError, unknown
from catwarp.files.tables.column_names import normalised
from catwarp.formulas.formula import Formula, Term, Variable, crossed, parse_formulas, term_name


def sought_in(population: StudyPopulation, formula: str | None, term: str | None) -> Sought:
    effects, study, model = population.effects, population.study, population.model
    planned, *others = parse_formulas(formula) if formula else [_usual_formula(effects, study)]
    if others:
        raise CatwarpError("A plan is for one formula. Make a plan for each, and take the largest number of people.")
    for outcome in planned.outcomes:
        if outcome.removeprefix(f"{model.name}:") not in model.parameters and not measures_called(outcome):
            raise CatwarpError(unknown("parameter or measure", outcome, [*model.parameters, *NAMES]))
    by_variables = {_spelt(own): own for own in planned.terms}
    names = [term_name(own) for own in planned.terms]
    if term:
        typed = frozenset(normalised(part.strip(" `")) for part in term.split(":"))
        by_names = {frozenset(normalised(str(variable)) for variable in own): own for own in planned.terms}
        if typed not in by_names | by_variables:
            raise CatwarpError(unknown("term", term, names))
        return Sought(planned, (by_names | by_variables)[typed])
    if len(planned.terms) == 1:
        return Sought(planned, planned.terms[0])
    for own in _terms_that_show(effects[0], study) if effects else []:
        if _spelt(own) in by_variables:
            return Sought(planned, by_variables[_spelt(own)])
    raise CatwarpError(f"Say with --term which term the plan is for. Choose from: {', '.join(names)}.")


def _spelt(term: Term) -> frozenset[str]:
    return frozenset(normalised(variable.name) for variable in term)


def _usual_formula(effects: tuple[Effect, ...], study: Study) -> Formula:
    """The effects' parameters against the study's factors, and whatever else the effects name."""
    if not effects:
        raise CatwarpError(
            "Say what the plan is for: an --effect such as slow:c=0.5, a --formula on whose measure the conditions"
            " differ by themselves, or a --rival model."
        )
    factors = list(study.factors) or ["condition"] * (len(study.conditions) > 1)
    terms = list(crossed([Variable(name) for name in factors]))
    for effect in effects:
        terms += [own for own in crossed(_terms_that_show(effect, study)[0]) if _spelt(own) not in map(_spelt, terms)]
    return Formula(tuple(dict.fromkeys(effect.parameter for effect in effects)), tuple(sorted(terms, key=len)))


def _terms_that_show(effect: Effect, study: Study) -> list[Term]:
    """The terms that could be meant, with the likeliest first. One cell of a factorial makes an interaction."""
    named = [variable for variable, _ in effect.levels]
    of_conditions = [name for name in named if name in ("condition", *study.factors)]
    others = [Variable(name, "factor" * (name != "order")) for name in named if name not in of_conditions]
    others += [Variable(question.name) for question in effect.questions]
    factors = list(study.factors) if "condition" in named and study.factors else of_conditions
    ways = [factors, ["condition"]] if factors else [[]]
    return [(*map(Variable, dict.fromkeys(way)), *others) for way in ways]
