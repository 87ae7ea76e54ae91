"""Which simple strategy describes each participant's test, in two dimensions and two categories.

A strategy is a family of rules, each of which gives every item a category. A participant follows one rule but
errs at an unknown rate, under MAX_ERRORS. The family with the highest marginal likelihood wins, so a family pays
for having many rules.

A half-plane is three numbers, and holds the points where (x, y, 1)·those > 0. A rule is three half-planes: a region,
where the answer is the second category inside that region, and where it is so outside.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analysis.critical_items import MAX_TRAINING_TO_SIMULATE
from catwarp.design.design import Design
from catwarp.models.engine.cohort import run_cohort
from catwarp.models.loading import load_model

GUESSING = "guessing"
ONE_DIMENSION = "one dimension"
LINEAR = "one linear boundary"
BY_REGION = "a rule in each region"
LABELS = (GUESSING, ONE_DIMENSION, LINEAR, BY_REGION)

MAX_ERRORS = 0.25  # any more, and a rule could pass for guessing
MAX_CUTS = 9
MAX_OBLIQUE_CUTS = 20
PEOPLE_AT_ONCE = 100  # each has a number for every rule

# The simulated people on whom the labels are tried.
SIMULATED = 100
MISPERCEPTION = 0.04  # the SD on each dimension, as a share of its range
SLIPS = 0.1


def applies_to(design: Design) -> bool:
    all_vary = bool(np.all(np.ptp(design.item_set.coordinates, axis=0) > 0))
    return len(design.dimensions) == 2 and len(design.categories) == 2 and all_vary and len(design.items) <= 1024


class Strategies:
    def __init__(self, design: Design) -> None:
        coordinates = design.item_set.coordinates
        self.design = design
        self.points = (coordinates - coordinates.min(axis=0)) / np.ptp(coordinates, axis=0)
        self.rules: dict[str, np.ndarray] = {}
        self.answers: dict[str, np.ndarray] = {}  # (rule, item): 1 for the second category
        seen: set[bytes] = set()
        for label, rules in _families(self.points).items():  # a pattern belongs to the simplest family that has it
            answers = _follow(rules, self.points)
            uses_both_categories = np.any(answers, axis=1) & ~np.all(answers, axis=1)
            new = []
            for place, pattern in enumerate(np.packbits(answers, axis=1)):
                if uses_both_categories[place] and pattern.tobytes() not in seen:
                    seen.add(pattern.tobytes())
                    new.append(place)
            if new:
                self.rules[label] = rules[new]
                self.answers[label] = answers[new].astype(np.float32)

    def posterior(self, counts: np.ndarray) -> pd.DataFrame:
        """The probability of each strategy, from counts of shape (participant, item, category)."""
        n_first, n_second = counts.sum(axis=1).T
        log_evidence = {GUESSING: special.betaln(n_first + 1, n_second + 1)}  # at any bias
        batches = [counts[start : start + PEOPLE_AT_ONCE] for start in range(0, len(counts), PEOPLE_AT_ONCE)]
        for label, answers in self.answers.items():
            log_evidence[label] = np.concatenate([_log_evidence(batch, answers) for batch in batches])
        probabilities = special.softmax(np.column_stack(list(log_evidence.values())), axis=1)
        return pd.DataFrame(probabilities, columns=list(log_evidence))

    def accuracy(self, times_tested: np.ndarray, seed: int) -> pd.DataFrame:
        """Percent of simulated people of each strategy who get each label, if each item is tested so many times."""
        counts = self._simulated_counts(times_tested, np.random.default_rng(seed))
        if 0 < self.design.schedule.max_training_trials <= MAX_TRAINING_TO_SIMULATE:
            run = run_cohort(self.design, load_model("gcm-nw"), seed, range(SIMULATED))
            counts["none: gcm-nw, with equal weights"] = run.test_counts()
        percentages = {
            truth: self.posterior(own).idxmax(axis=1).value_counts() * 100 / SIMULATED for truth, own in counts.items()
        }
        table = pd.DataFrame(percentages).T.reindex(columns=[GUESSING, *self.rules]).fillna(0)
        return table.rename_axis("true_strategy").reset_index()

    def _simulated_counts(self, times_tested: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
        items = np.repeat(np.arange(len(times_tested)), times_tested)
        says_second = {GUESSING: random.random((SIMULATED, len(items))) < random.uniform(0.3, 0.7, (SIMULATED, 1))}
        for label, rules in self.rules.items():
            # A rule that nearly always gives one answer is not one that anybody would hold.
            plausible = np.flatnonzero(np.abs(self.answers[label].mean(axis=1) - 0.5) <= 0.25)
            held = rules[random.choice(plausible if len(plausible) else len(rules), SIMULATED)]
            perceived = self.points[items] + random.normal(0, MISPERCEPTION, (SIMULATED, len(items), 2))
            intended = np.concatenate([_follow(rule[None], own) for rule, own in zip(held, perceived, strict=True)])
            says_second[label] = np.where(random.random(intended.shape) < SLIPS, ~intended, intended)
        item_of_trial = np.eye(len(times_tested))[items]
        return {
            label: np.stack([~second @ item_of_trial, second @ item_of_trial], axis=-1)
            for label, second in says_second.items()
        }


strategies_for = lru_cache(maxsize=8)(Strategies)


@lru_cache(maxsize=8)
def label_accuracy(design: Design, times_tested: tuple[int, ...], seed: int) -> pd.DataFrame:
    """It is kept, because every condition of a design asks the same."""
    return strategies_for(design).accuracy(np.array(times_tested), seed)


def _families(points: np.ndarray) -> dict[str, np.ndarray]:
    """(rule, 3, 3) for each strategy, simplest first. A simple rule is the same inside and outside its region."""
    on_first = _half_planes(points, [0, 180])
    on_second = _half_planes(points, [90, 270])
    oblique = _half_planes(points, [angle for angle in range(15, 360, 15) if angle % 90], MAX_OBLIQUE_CUTS)
    regions = _half_planes(points, range(0, 360, 45))
    return {
        ONE_DIMENSION: np.array([[plane] * 3 for plane in on_first + on_second]).reshape(-1, 3, 3),
        LINEAR: np.array([[plane] * 3 for plane in oblique]).reshape(-1, 3, 3),
        BY_REGION: _every_combination(regions, on_first, on_second),
    }


def _every_combination(*choices: list[list[float]]) -> np.ndarray:
    """(combination, choice, 3), in the order of itertools.product."""
    picks = np.indices([len(planes) for planes in choices]).reshape(len(choices), -1)
    return np.stack([np.reshape(planes, (-1, 3))[own] for planes, own in zip(choices, picks, strict=True)], axis=1)


def _half_planes(points: np.ndarray, degrees: Iterable[int], max_cuts: int = MAX_CUTS) -> list[list[float]]:
    planes = []
    for angle in np.radians(list(degrees)):
        normal = np.array([np.cos(angle), np.sin(angle)])
        planes += [[*normal, -cut] for cut in _cuts(points @ normal, max_cuts)]
    return planes


def _cuts(positions: np.ndarray, max_cuts: int) -> np.ndarray:
    """Places between the items' positions, evenly thinned if there are too many."""
    values = np.unique(positions.round(9))
    between = (values[1:] + values[:-1]) / 2
    if len(between) <= max_cuts:
        return between
    return between[np.linspace(0, len(between) - 1, max_cuts).round().astype(int)]


def _follow(rules: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(rule, point): whether the answer is the second category."""
    in_region, answer_inside, answer_outside = (rules[:, k, :2] @ points.T > -rules[:, k, 2:] for k in range(3))
    return (in_region & answer_inside) | (~in_region & answer_outside)


def _log_evidence(counts: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Each participant's mean over rules of ∫ e^errors·(1 − e)^hits, for an error rate e uniform below MAX_ERRORS."""
    n_first, n_second = counts[:, :, 0], counts[:, :, 1]
    n_trials = counts.sum(axis=(1, 2)).astype(int)
    extra_errors = (n_first - n_second).astype(np.float32) @ answers.T  # over always giving the first category
    n_rules = np.zeros((len(counts), n_trials.max() + 1))  # (participant, errors): how many rules make so many
    for person, extra in enumerate(extra_errors):
        errors_of_rules = np.rint(n_second[person].sum() + extra).astype(int)
        n_rules[person] = np.bincount(errors_of_rules, minlength=n_rules.shape[1])

    people, errors = np.nonzero(n_rules)
    hits = n_trials[people] - errors
    share_below_max = special.betainc(errors + 1, hits + 1, MAX_ERRORS)
    log_integrals = np.full(n_rules.shape, -np.inf)
    with np.errstate(divide="ignore"):
        log_integrals[people, errors] = special.betaln(errors + 1, hits + 1) + np.log(share_below_max / MAX_ERRORS)
    return special.logsumexp(log_integrals, b=n_rules / len(answers), axis=1)
