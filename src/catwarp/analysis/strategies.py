"""Which simple strategy describes each participant's test, in two dimensions and two categories.

A strategy is a family of rules, each of which gives every item a category. A participant follows one rule but
errs at an unknown rate, under MAX_ERRORS. The family with the highest marginal likelihood wins, so a family pays
for having many rules.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from catwarp.design.design import Design
from catwarp.models.model import load_model
from catwarp.simulate.cohort_run import final_test_counts, run_cohort

GUESSING, ONE_DIMENSION, LINEAR, BY_REGION = LABELS = (
    "guessing",
    "one dimension",
    "one linear boundary",
    "a rule in each region",
)
MAX_ERRORS = 0.25  # any more, and a rule could pass for guessing
MAX_CUTS = 9
SIMULATED = 100


def applies_to(design: Design) -> bool:
    varied = all(np.ptp(design.coordinates, axis=0) > 0)
    return len(design.dimensions) == len(design.categories) == 2 and varied and len(design.items) <= 1024


def _cuts(along: np.ndarray, most: int = MAX_CUTS) -> np.ndarray:
    """Places between the items' values."""
    values = np.unique(along.round(9))
    between = (values[1:] + values[:-1]) / 2
    return between[np.unique(np.linspace(0, len(between) - 1, most).round().astype(int))] if len(between) else between


def _half_planes(points: np.ndarray, degrees: list[int], most: int = MAX_CUTS) -> np.ndarray:
    """(rule, 3): the rule says the second category where (x, y, 1)·rule > 0."""
    normals = [np.array([np.cos(angle), np.sin(angle)]) for angle in np.radians(degrees)]
    return np.array([[*normal, -cut] for normal in normals for cut in _cuts(points @ normal, most)])


class Strategies:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.points = (design.coordinates - design.coordinates.min(axis=0)) / np.ptp(design.coordinates, axis=0)
        first, second = _half_planes(self.points, [0, 180]), _half_planes(self.points, [90, 270])
        oblique = _half_planes(self.points, [d for d in range(15, 360, 15) if d % 90], 20)
        regions = _half_planes(self.points, list(range(0, 360, 45)))
        # Every rule is (where, rule there, rule elsewhere); a simple one is the same in both regions.
        pairs = np.indices((len(regions), len(first), len(second))).reshape(3, -1)
        families = {
            ONE_DIMENSION: np.stack([np.concatenate([first, second])] * 3, axis=1),
            LINEAR: np.stack([oblique] * 3, axis=1),
            BY_REGION: np.stack([regions[pairs[0]], first[pairs[1]], second[pairs[2]]], axis=1),
        }
        self.rules, self.answers, seen = {}, {}, set()
        for label, rules in families.items():  # a pattern of answers belongs to the simplest family that has it
            answers, new = _follow(rules, self.points), []
            for place, pattern in enumerate(map(bytes, np.packbits(answers, axis=1))):
                if pattern not in seen and 0 < answers[place].sum() < answers.shape[1]:
                    seen.add(pattern)
                    new.append(place)
            if new:
                self.rules[label], self.answers[label] = rules[new], answers[new].astype(np.float32)

    def posterior(self, counts: np.ndarray) -> pd.DataFrame:
        """The probability of each strategy, from counts of shape (participant, item, category)."""
        a, b = counts.sum(axis=1).T
        evidence = {GUESSING: special.betaln(a + 1, b + 1)}  # at any bias
        for label, answers in self.answers.items():
            evidence[label] = np.array([_log_evidence(own, answers) for own in counts])
        return pd.DataFrame(special.softmax(np.column_stack(list(evidence.values())), axis=1), columns=list(evidence))

    def accuracy(self, tested: np.ndarray, seed: int) -> pd.DataFrame:
        """Percent of simulated people given each label, when item i is tested `tested[i]` times."""
        random, items = np.random.default_rng(seed), np.repeat(np.arange(len(tested)), tested)
        known = {GUESSING: random.random((SIMULATED, len(items))) < random.uniform(0.3, 0.7, (SIMULATED, 1))}
        for label, rules in self.rules.items():
            # A rule that nearly always gives one answer is not one that anybody would hold.
            usable = np.flatnonzero(np.abs(self.answers[label].mean(axis=1) - 0.5) <= 0.25)
            people = rules[random.choice(usable if len(usable) else len(rules), SIMULATED)]
            seen = self.points[items] + random.normal(0, 0.04, (SIMULATED, len(items), 2))
            answers = np.concatenate([_follow(rule[None], points) for rule, points in zip(people, seen, strict=True)])
            known[label] = answers ^ (random.random(answers.shape) < 0.1)
        shown = np.eye(len(tested))[items]
        counts = {label: np.stack([~each @ shown, each @ shown], axis=-1) for label, each in known.items()}
        if len(self.design.trained) and self.design.most_trials("training") <= 2000:
            run = run_cohort(self.design, load_model("gcm-nw"), seed, np.arange(SIMULATED))
            counts["none: gcm-nw, with equal weights"] = final_test_counts(self.design, run)
        rows = {
            truth: self.posterior(each).idxmax(axis=1).value_counts() * 100 / SIMULATED
            for truth, each in counts.items()
        }
        table = pd.DataFrame(rows).T.reindex(columns=[GUESSING, *self.rules]).fillna(0)
        return table.rename_axis("true_strategy").reset_index()


strategies_for = lru_cache(maxsize=8)(Strategies)


def _follow(rules: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(rule, point): whether the answer is the second category."""
    where, there, elsewhere = (rules[:, :, :2] @ points.T + rules[:, :, 2:] > 0).transpose(1, 0, 2)
    return np.where(where, there, elsewhere)


def _log_evidence(counts: np.ndarray, answers: np.ndarray) -> float:
    """The mean over rules of ∫ e^errors·(1 − e)^hits, for an error rate e that is uniform below MAX_ERRORS."""
    n = int(counts.sum())
    errors = counts[:, 1].sum() + answers @ (counts[:, 0] - counts[:, 1]).astype(np.float32)
    errors, rules = np.unique(errors.round(), return_counts=True)
    with np.errstate(divide="ignore"):
        each = special.betaln(errors + 1, n - errors + 1) + np.log(
            special.betainc(errors + 1, n - errors + 1, MAX_ERRORS) / MAX_ERRORS
        )
    return float(special.logsumexp(each, b=rules / len(answers)))
