"""Compiles a learner's methods with numba, so that each model is written once, as an ordinary class.

In compiled code `self` is a named tuple of the learner's numbers and arrays.
"""

import hashlib
import marshal
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted

# Counting references to the arrays in `self` would cost more than a model's arithmetic. Without it,
# compiled learners cannot allocate arrays.
OPTIONS = {"error_model": "numpy", "_nrt": False}

# For the functions that compiled learners call.
helper: Callable[[Callable[..., Any]], Callable[..., Any]] = njit(**OPTIONS)

evidence: Any = None  # `compile_learner` binds these two to one learner's methods
learn: Any = None


def _sit(
    self: Any,
    working: np.ndarray,
    states: np.ndarray,
    members: np.ndarray,
    streams: np.ndarray,
    trials_done: np.ndarray,
    items: np.ndarray,
    feedback: np.ndarray,
    out: np.ndarray,
) -> None:
    """The learner's changing arrays are views of `working`; each participant's row is swapped in and out."""
    for row in range(len(members)):
        for word in range(len(working)):
            working[word] = states[members[row], word]
        self.stream[1] = streams[row]
        for trial in range(items.shape[1]):
            self.stream[2], self.stream[3] = trials_done[row] + trial + 1, 0
            found = evidence(self, items[row, trial])
            for k in range(out.shape[2]):
                out[row, trial, k] = found[k]
            if feedback[row, trial] >= 0:
                learn(self, items[row, trial], feedback[row, trial])
        for word in range(len(working)):
            states[members[row], word] = working[word]


@cache
def compile_learner(learner: type, fields: tuple[str, ...]) -> tuple[Any, Any]:
    """The compiled `_sit` for this learner, and the tuple type that stands for `self`."""
    # numba's cache finds code and types by name, and notices edits only in this file. So the name
    # carries a digest of the learner's source.
    name = "sit_" + hashlib.sha256(f"{source_digest(learner)}{fields}".encode()).hexdigest()[:20]
    state = globals().setdefault(name, namedtuple(name, fields, module=__name__))
    methods = {each: njit(inline="always", **OPTIONS)(getattr(learner, each)) for each in ("evidence", "learn")}
    bound = FunctionType(_sit.__code__, globals() | methods, name)
    bound.__qualname__ = name
    return njit(cache=True, **OPTIONS)(bound), state


@cache
def source_digest(learner: type) -> str:
    """Changes whenever the learner's code does, or that of the compiled functions that it calls."""
    digest = hashlib.sha256()
    waiting = [each for base in learner.__mro__ for each in vars(base).values() if isinstance(each, FunctionType)]
    seen = set()
    while waiting:
        function = waiting.pop()
        if function not in seen:
            seen.add(function)
            path = Path(function.__code__.co_filename)
            digest.update(path.read_bytes() if path.is_file() else marshal.dumps(function.__code__))
            named = (function.__globals__.get(name) for name in function.__code__.co_names)
            waiting += [getattr(each, "py_func") for each in named if is_jitted(each)]  # noqa: B009
    return digest.hexdigest()
