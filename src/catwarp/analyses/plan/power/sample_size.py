"""From a pool of fitted people to the chance that a study chooses a model, and to the size that a study needs."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from catwarp.analyses.plan.population import MIN_IN_POOL
from catwarp.errors import CatwarpError, check_range, unknown

Rule = Literal["infer", "aic", "bic", "majority"]
RULES = {
    "infer": "a protected exceedance probability of at least .95",
    "aic": "the lowest AIC summed over participants",
    "bic": "the lowest BIC summed over participants",
    "majority": "the lowest AIC for more participants than any other model",
}
STUDIES = 4000
RESAMPLED_POOLS = 100
STUDIES_PER_RESAMPLE = 400
TIE = 1e-9

ENOUGH = "enough"
UNSURE = "unsure: small pool"
NO_SIZE = "no size is enough"
TOO_SMALL = "pool too small to tell"


@dataclass(frozen=True)
class PowerTarget:
    """How a study decides, and what it must achieve."""

    rule: Rule
    power: float
    false_alarms: float
    largest: int  # sample size

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise CatwarpError(unknown("rule", self.rule, RULES))
        check_range("largest", self.largest, 1, 2000)
        check_range("target", self.power, 0.01, 0.999)
        check_range("false_alarms", self.false_alarms, 0.001, 1)

    def size_needed(self, power: np.ndarray, false_alarms: list[np.ndarray]) -> float:
        """The least size from which the target stays met, or infinity. Each array has a value for each size."""
        is_met = (power >= self.power) & np.all(np.array(false_alarms) <= self.false_alarms, axis=0)
        if not is_met[-1]:
            return np.inf
        sizes = np.arange(len(is_met)) + 1
        return sizes[~is_met].max(initial=0) + 1


class Chances(NamedTuple):
    """How often a study finds what is sought, at each of some sample sizes. Unless it is said, those are all from 1."""

    estimate: np.ndarray
    resampled: np.ndarray  # a row for each resample of the pool


def in_whole_rounds(chances: Chances, sizes: np.ndarray, largest: int) -> Chances:
    """Spread the chances at a study's allowed `sizes` over all from 1. Each has those of the allowed size below it."""
    below = np.searchsorted(sizes, np.arange(largest) + 1, side="right")
    return Chances(np.append(0, chances.estimate)[below], np.insert(chances.resampled, 0, 0, axis=1)[:, below])


def chance_of_choosing(scores: np.ndarray, target: PowerTarget, seed: int) -> Chances:
    """Simulate studies from a pool's `scores`, which are (participant, model), with lower better."""
    random = np.random.default_rng(seed)
    if target.rule == "majority":
        is_best = scores <= scores.min(axis=1, keepdims=True) + TIE
        scores = np.where(is_best, -1.0, 0.0)
    leads = scores[:, 1:] - scores[:, :1]  # of the first model over each rival

    def chance(pool: np.ndarray, studies: int) -> np.ndarray:
        participants = random.integers(len(pool), size=(studies, target.largest))
        summed_leads = pool[participants].cumsum(axis=1)
        return np.mean(summed_leads.min(axis=2) > TIE, axis=0)

    def another_pool() -> np.ndarray:
        # A pool that happens to be unanimous would show no error, however small it is. So one person is added who
        # points the other way, as in Laplace's rule of succession.
        people = np.vstack([leads, -random.choice(leads)])
        return random.choice(people, len(people))

    estimate = chance(leads, STUDIES)
    resampled = [chance(another_pool(), STUDIES_PER_RESAMPLE) for _ in range(RESAMPLED_POOLS)]
    return Chances(estimate, np.array(resampled))


class SampleSize(NamedTuple):
    """How many participants a study needs. A size is infinite if none up to the largest is enough."""

    needed: float
    low: float  # its 95% Monte Carlo interval
    high: float
    power: float  # at that size, or else at the largest
    false_alarms: dict[str, float]  # by the rival that is true
    verdict: str

    def as_row(self) -> dict[str, Any]:
        sizes = {"n_needed": self.needed, "low": self.low, "high": self.high}
        return {
            **{name: np.nan if np.isinf(size) else size for name, size in sizes.items()},
            "power": self.power,
            **{f"false_alarms_{rival}": rate for rival, rate in self.false_alarms.items()},
            "verdict": self.verdict,
        }


def sample_size(own: Chances, rivals: dict[str, Chances], target: PowerTarget, pool: int) -> SampleSize:
    """Find the size that is needed, from the chances when the sought model is true, and when each rival is."""
    needed = target.size_needed(own.estimate, [rival.estimate for rival in rivals.values()])
    resampled = [
        target.size_needed(own.resampled[row], [rival.resampled[row] for rival in rivals.values()])
        for row in range(len(own.resampled))
    ]
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    if pool < MIN_IN_POOL:
        needed = low = high = np.inf
        verdict = TOO_SMALL
    elif np.isinf(needed):
        verdict = NO_SIZE if np.isinf(low) else f"{NO_SIZE} ({UNSURE})"
    else:
        verdict = UNSURE if high > 2 * needed + 10 else ENOUGH
    place = int(min(needed, target.largest)) - 1
    false_alarms = {name: rival.estimate[place] for name, rival in rivals.items()}
    return SampleSize(needed, low, high, own.estimate[place], false_alarms, verdict)


def why_not_enough(size: SampleSize, target: PowerTarget, pool: int) -> str:
    """Say why there is no size, or only an unsure one; or nothing, if the size is enough."""
    largest = target.largest
    if size.verdict == ENOUGH:
        return ""
    if size.verdict == TOO_SMALL:
        return f"a pool of {pool} is too small to tell how many participants are needed. Raise -n to 100 or more."
    if size.verdict == UNSURE:
        most = f"more than {largest}" if np.isinf(size.high) else f"{size.high:.0f}"
        return (
            f"about {size.needed:.0f} participants may do, but a pool of {pool} is too small to tell: it could well"
            f" take {most}. Raise -n, and --largest if need be."
        )
    shortfall = (
        f"no size is enough, up to {largest} participants. With {largest}, power is {size.power:.0%} (wanted:"
        f" {target.power:.0%}) and false alarms are {max(size.false_alarms.values()):.0%} (allowed:"
        f" {100 * target.false_alarms:g}%)."
    )
    if size.verdict == NO_SIZE:
        return f"{shortfall} Try another design or --rule, or raise --largest if both are still improving."
    return f"{shortfall} A pool of {pool} is too small to be sure of that, so raise -n."
