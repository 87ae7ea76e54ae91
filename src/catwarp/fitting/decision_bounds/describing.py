"""A fitted bound in the units of the stimuli: as numbers for a table, and in words."""

import numpy as np

from catwarp.fitting.decision_bounds.families import (
    BIASED_GUESS,
    CONJUNCTION,
    CONSTANT,
    GUESS,
    RULE,
    Term,
    columns_of,
    standardised,
)
from catwarp.fitting.decision_bounds.runs import Run
from catwarp.fitting.decision_bounds.search import BoundFit
from catwarp.plumbing.wording import percent


def parameters_of(fit: BoundFit, run: Run) -> dict[str, float]:
    """A rule has a criterion and the SD of its noise. Other bounds have the weights of z, where P = Φ(z)."""
    if fit.family.kind == GUESS:
        return {}
    if fit.family.kind == BIASED_GUESS:
        return {f"p_{run.categories[1]}": float(run.responses.mean())}
    if fit.family.kind not in (RULE, CONJUNCTION):
        (weights,) = _weights_in_units(fit, run)
        return {_name_of(term, run): weight for term, weight in weights.items()}
    parameters: dict[str, float] = {}
    for dimension, criterion, slope in _criteria(fit, run):
        parameters |= {f"criterion_{dimension}": criterion, f"noise_{dimension}": 1 / abs(slope)}
    return parameters


def in_words(fit: BoundFit, run: Run) -> str:
    """Such as "B if size > 4.2"."""
    response = run.categories[fit.bound.response]
    if fit.family.kind == GUESS:
        return "either at random"
    if fit.family.kind == BIASED_GUESS:
        return f"{response} on {percent(run.responses.mean())} of trials"
    if fit.family.kind in (RULE, CONJUNCTION):
        tests = [
            f"{name} {'>' if slope > 0 else '<'} {criterion:.4g}" for name, criterion, slope in _criteria(fit, run)
        ]
        return f"{response} if {' and '.join(tests)}" if tests else "no dimension matters"
    (weights,) = _weights_in_units(fit, run)
    terms = " + ".join(f"{weight:.4g} {_name_of(term, run)}" for term, weight in weights.items() if term)
    return f"{response} if {terms.replace('+ -', '- ')} > {-weights[CONSTANT]:.4g}"


def _weights_in_units(fit: BoundFit, run: Run) -> list[dict[Term, float]]:
    """For each factor, the weights that give the same z from the stimuli's own values."""
    found = []
    for factor, z in zip(fit.bound.factors, fit.bound.z(standardised(run.points)), strict=True):
        columns = columns_of(factor, run.points)
        sizes = np.abs(columns).max(axis=0)  # without dividing by these, a square could swamp the other columns
        is_used = sizes > 0
        scaled, *_ = np.linalg.lstsq(columns[:, is_used] / sizes[is_used], z)
        weights = np.zeros(len(factor))
        weights[is_used] = scaled / sizes[is_used]
        found.append(dict(zip(factor, weights.tolist(), strict=True)))
    return found


def _criteria(fit: BoundFit, run: Run) -> list[tuple[str, float, float]]:
    """Each factor's dimension, the value at which z is 0, and the slope of z. A flat factor has none."""
    found = []
    for (_, (dimension,)), (intercept, slope) in zip(fit.bound.factors, fit.bound.weights, strict=True):
        values = run.points[:, dimension]
        if slope != 0 and np.ptp(values) > 0:
            criterion = values.mean() - values.std() * intercept / slope
            found.append((run.dimensions[dimension], float(criterion), float(slope / values.std())))
    return found


def _name_of(term: Term, run: Run) -> str:
    return "*".join(run.dimensions[dimension] for dimension in term) or "intercept"
