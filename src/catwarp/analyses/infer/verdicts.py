"""Whether an effect is there, and in which parameter.

Every free parameter may have effects, so that none has to stand in for another. Each question may have 5% of false
findings. All that was not asked shares 1%, so that it adds little to that, however much it is.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from catwarp.analyses.infer.estimates import AT_PRIOR, EstimatedColumn, Estimates

HIGHER = "higher"
LOWER = "lower"
UNCLEAR = "no clear difference"
CONFOUNDED = "this or another differs"

ASKED_LEVEL, OTHER_LEVEL = 0.95, 0.99
LEAST_ALPHA = 0.005
TRADES_OFF = 0.3  # the correlation between two differences, from which one is named as the other's rival
ACT_AS_ONE = 0.7  # the correlation between two medians


class Effect(NamedTuple):
    """A difference in one parameter: between two cells, or along a term of the formula."""

    of_what: Any  # the pair of cells, or the coefficient
    question: Hashable  # whose false findings it shares; None if it was not asked about
    columns: list[EstimatedColumn]  # the parameter in each cell that it rests on
    draws: np.ndarray
    between_bounds: np.ndarray  # the same on the scale of the search, where a trade-off such as c × gamma is straight

    @property
    def column(self) -> EstimatedColumn:
        return self.columns[0]


class Judged(NamedTuple):
    effect: Effect
    low: float
    high: float
    alpha: float  # its own part of the false findings that its question may have
    verdict: str = ""
    rivals: Sequence[str] = ()  # the parameters that could differ in its place

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0

    def findings(self, estimates: Estimates) -> dict[str, object]:
        """The columns that contrasts and terms have in common."""
        draws = self.effect.draws
        return {
            "model": estimates.population.space.model.name,
            "parameter": self.effect.column.parameter,
            "low": self.low,
            "high": self.high,
            "p_higher": np.mean(draws > 0),
            "verdict": self.verdict,
            "confounded_with": ", ".join(self.rivals),
            "mc_error": estimates.error_of_terms(self.effect.column.axis.name) * draws.std(),
            "asked": self.effect.question is not None,
        }


def with_intervals(effects: Sequence[Effect]) -> list[Judged]:
    n_tests = Counter(effect.question for effect in effects if not effect.column.is_mirrored)
    alphas = [
        (1 - (OTHER_LEVEL if each.question is None else ASKED_LEVEL)) / n_tests[each.question] for each in effects
    ]
    return [Judged(each, *interval_of(each.draws, alpha), alpha) for each, alpha in zip(effects, alphas, strict=True)]


def judge(effects: Sequence[Effect], estimates: Estimates) -> list[Judged]:
    found = with_intervals(effects)
    alike = defaultdict(list)
    for each in found:
        if each.effect.column.part < each.effect.column.axis.size:  # the last share follows from the others
            alike[each.effect.of_what].append(each)
    return [_with_verdict(each, alike[each.effect.of_what], estimates) for each in found]


def interval_of(draws: np.ndarray, alpha: float) -> tuple[float, float]:
    """The interval that leaves out a share `alpha`. Beyond LEAST_ALPHA draws are few, so tails count as logistic."""
    measured = max(alpha, LEAST_ALPHA)
    low, median, high = np.quantile(draws, [measured / 2, 0.5, 1 - measured / 2], method="weibull")
    stretch = special.logit(alpha / 2) / special.logit(measured / 2)
    return median + stretch * (low - median), median + stretch * (high - median)


def _with_verdict(own: Judged, alike: Sequence[Judged], estimates: Estimates) -> Judged:
    """Add the verdict. `alike` has the same difference in all the parameters."""
    if np.mean([estimates.verdict_on_median(column) == AT_PRIOR for column in own.effect.columns]) >= 0.5:
        return own._replace(verdict=AT_PRIOR)
    if own.is_clear:
        verdict = HIGHER if own.low > 0 else LOWER
        rivals = estimates.population.stand_ins.get(own.effect.column.axis.name) or _rivals_at_a_bound(own, alike)
    else:
        verdict = UNCLEAR
        rivals = _rivals(own, alike) if _p_alone(own, alike) < own.alpha else []
    return own._replace(verdict=CONFOUNDED if rivals else verdict, rivals=rivals)


def _beside(own: Judged, alike: Sequence[Judged]) -> list[Judged]:
    return [each for each in alike if each.effect.column.axis.name != own.effect.column.axis.name]


def _rivals_at_a_bound(own: Judged, alike: Sequence[Judged]) -> list[str]:
    """The parameters that trade off against this one where either lies near a bound.

    Two parameters that trade off can slide until one meets its bound. The other then takes the whole difference.
    """
    rivals = []
    for other in _beside(own, alike):
        for first, second in product(own.effect.columns, other.effect.columns):
            if first.axis.condition == second.axis.condition and (first.is_near_a_bound or second.is_near_a_bound):
                trade_off = np.corrcoef(first.between_bounds, second.between_bounds)[0, 1]
                rivals += [second.axis.name] if abs(trade_off) >= ACT_AS_ONE else []
    return list(dict.fromkeys(rivals))


def _p_alone(own: Judged, alike: Sequence[Judged]) -> float:
    """The p value of its difference, if the others that do not clearly differ were equal. It is 1 if there are none."""
    others = [each.effect.between_bounds for each in _beside(own, alike) if not each.is_clear]
    draws = own.effect.between_bounds
    predictors = np.column_stack([np.ones(len(draws)), *others])
    weights, *_ = np.linalg.lstsq(predictors, draws)
    return 2 * special.ndtr(-abs(weights[0]) / np.std(draws - predictors @ weights)) if others else 1


def _rivals(own: Judged, alike: Sequence[Judged]) -> list[str]:
    """The parameters that could differ in this one's place, with the closest first."""
    others = [each for each in _beside(own, alike) if not each.is_clear]
    trade_offs = [abs(np.corrcoef(own.effect.between_bounds, each.effect.between_bounds)[0, 1]) for each in others]
    names = [
        other.effect.column.axis.name
        for trade_off, other in sorted(zip(trade_offs, others, strict=True), key=lambda pair: -pair[0])
        if trade_off >= min(TRADES_OFF, max(trade_offs)) or _p_alone(other, alike) < 1 - ASKED_LEVEL
    ]
    return list(dict.fromkeys(names))
