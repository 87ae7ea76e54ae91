"""What a plan asks of the analysis that will be run."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from catwarp.analyses.plan.power.pool import Pool
from catwarp.analyses.plan.power.sample_size import Chances
from catwarp.computing.workers import Workers
from catwarp.formulas.formula import Formula, Term
from catwarp.models.loading import ModelLike


class Sought(NamedTuple):
    formula: Formula  # the plan is for the first name on its left
    term: Term


class Fitting(NamedTuple):
    """The options of a planned `infer` or `fit`, as the user gave them."""

    models: list[str]  # as a command line finds them
    parameters: dict[str, Any]
    free: Sequence[str]
    bounds: dict[str, Any]
    same_responding: bool
    effort: int
    given: Sequence[ModelLike]  # the models, as `load_models` takes them

    def estimating(self, names: Collection[str]) -> "Fitting":
        """The options without any value for these parameters. -p then only says what the simulated people have."""
        kept = {name: value for name, value in self.parameters.items() if name.rpartition(":")[2] not in names}
        return self._replace(parameters=kept)

    @property
    def options(self) -> list[str]:
        """The same as words of a command line."""
        pairs = [("--model", name) for name in self.models]
        pairs += [("--parameter", f"{name}={_typed(value, ',')}") for name, value in self.parameters.items()]
        pairs += [("--free", name) for name in self.free]
        pairs += [("--bounds", f"{name}={_typed(ends, ':')}") for name, ends in self.bounds.items()]
        pairs += [("--effort", str(self.effort))] * (self.effort != 1)
        return [word for pair in pairs for word in pair] + ["--own-responding"] * (not self.same_responding)


def _typed(value: Any, separator: str) -> str:
    return separator.join(map(str, np.ravel(value).tolist()))


class PlannedAnalysis(Protocol):
    """The test of one term, exactly as a command will make it."""

    @property
    def sought(self) -> Sought: ...

    @property
    def outcome(self) -> str:
        """What is explained, in words, such as "accuracy in training"."""

    @property
    def tasks_wanted(self) -> int:
        """How large a pool it wants, as its people times the tasks that each sits, over all arms."""

    @property
    def command(self) -> list[str]:
        """The command's name and its options, without the data, --study and --out."""

    @property
    def decision(self) -> list[str]:
        """Sentences for a preregistration, which say when the effect counts as found."""

    @property
    def methods(self) -> list[str]:
        """Sentences on how the chances are worked out."""

    @property
    def cautions(self) -> Sequence[str]:
        """What it has noticed in working out the chances."""

    def chances(self, pool: Pool, sizes: np.ndarray, target: float, seed: int, workers: Workers) -> Chances:
        """How often a study finds the term, for each of these rising numbers of usable people.

        It may work at a few sizes and interpolate, and should be exact near the power `target`. It is asked about three
        pools: first with the effect, with twice the trials, and at a single size without the effect.
        """
