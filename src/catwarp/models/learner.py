"""The interface that every model shares, bundled or a user's."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from catwarp.design.randomness import LEARNER, uniform
from catwarp.plumbing.jit import cached_njit

LARGEST = 1e100  # products of a few such values still fit in a float


@dataclass(frozen=True)
class Parameter:
    default: float | None
    meaning: str
    allowed: tuple[float, float]
    positive: bool
    fit: tuple[float, float] | None
    free: bool
    per: Literal["dimension", "category"] | None
    whole: bool


def parameter(
    default: float | None,
    meaning: str = "",
    *,
    allowed: tuple[float, float] = (0, LARGEST),
    positive: bool = False,
    fit: tuple[float, float] | None = None,
    free: bool = True,
    per: Literal["dimension", "category"] | None = None,
    whole: bool = False,
) -> Any:
    """Declare a parameter in a learner's class body. Inside the learner it is a plain attribute.

    `allowed` is what a user may set; `positive` also rules out 0, and `whole` fractions. `fit` gives the
    bounds for fitting; with `free=False` it is fitted only on request. `per` makes it an array with a value
    for each dimension or category: a default of None is then equal shares, and fitted values sum to 1.
    """
    return Parameter(default, meaning, allowed, positive, fit, free and fit is not None, per, whole)


class Learner:
    """What one participant learns. Write `start`, `evidence` and `learn`; see docs/models.md.

    Turning evidence into choices (γ, bias, background, lapses) is not the learner's job.
    """

    name: ClassVar[str] = ""
    source: ClassVar[str] = ""
    memory: ClassVar[tuple[str, ...]] = ()  # the arrays that `learn` changes
    transient: ClassVar[tuple[str, ...]] = ()  # arrays that `evidence` changes and the next trial reads
    random: ClassVar[bool] = False  # whether it calls `draw`
    log_scale: ClassVar[bool] = False  # whether `evidence` returns logarithms
    compiled: ClassVar[bool] = False  # whether numba compiles `evidence` and `learn`
    free_responding: ClassVar[tuple[str, ...]] = ()  # the response parameters that a fit frees by default
    response_scale: ClassVar[str] = ""  # a parameter of its own that multiplies the log evidence, as gamma does

    def __init__(self, coordinates: np.ndarray, trained: np.ndarray, n_categories: int, n_training_trials: int) -> None:
        self.coordinates = coordinates  # (item, dimension)
        self.exemplars = coordinates[trained]  # (training item, dimension); never their labels
        self.slot = np.full(len(coordinates), -1)  # each item's row in `exemplars`
        self.slot[trained] = np.arange(len(trained))
        self.gap = np.abs(coordinates[:, :, None] - self.exemplars.T, order="C")  # (item, dimension, training item)
        self.n_dimensions, self.n_categories = coordinates.shape[1], n_categories
        self.n_training_trials = n_training_trials  # at most
        self.output = np.zeros(n_categories)  # compiled learners cannot allocate, so they return this
        self.stream = np.zeros(4, np.int64)  # seed, participant, trial, draw
        self.prepare()

    def prepare(self) -> None:
        """Optional: work out what depends on the items alone and never changes. A whole fit does this once."""

    def start(self) -> None:
        """Set up an empty memory, and anything that depends on the parameters."""

    def evidence(self, item: int) -> Any:
        """A number of 0 or more for each category. Probabilities will do."""
        raise NotImplementedError

    def learn(self, item: int, category: int) -> None:
        """Take in the feedback for the item that `evidence` has just seen."""
        raise NotImplementedError

    def learned(self) -> dict[str, np.ndarray]:
        """A copy of the memory, for plotting."""
        return {name: np.array(getattr(self, name)) for name in self.memory}


@cached_njit()
def draw(stream: np.ndarray) -> float:
    """The next uniform number of this trial. A random learner calls `draw(self.stream)`."""
    stream[3] += 1
    return uniform(stream[0], stream[1], LEARNER, stream[2], stream[3])
