"""Compiles a learner's methods with numba, so that each model is written once, as an ordinary class.

In compiled code `self` is a named tuple of the learner's numbers and arrays.
"""

import hashlib
from collections import namedtuple
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from numba import njit

from catwarp.jit import cached_njit
from catwarp.simulate.fingerprint import Fingerprint, bundled_digest, is_bundled

# Counting references to the arrays in `self` would cost more than a model's arithmetic. Without it,
# compiled learners cannot allocate arrays.
OPTIONS = {"error_model": "numpy", "_nrt": False}

# For the functions that compiled learners call.
helper: Callable[[Callable[..., Any]], Callable[..., Any]] = njit(**OPTIONS)

evidence: Any = None  # `compile_learner` binds these two to one learner's methods
learn: Any = None

_compiled: dict[tuple[str, tuple[str, ...]], tuple[Any, Any]] = {}
_refreshed: set[tuple[str, Any]] = set()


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
            if len(found) != out.shape[2]:
                raise ValueError("`evidence` did not return one number for each category")
            for k in range(out.shape[2]):
                out[row, trial, k] = found[k]
            if feedback[row, trial] >= 0:
                learn(self, items[row, trial], feedback[row, trial])
        for word in range(len(working)):
            states[members[row], word] = working[word]


def current_digest(learner: type) -> str:
    """Changes whenever the learner's numbers could."""
    if is_bundled(learner):
        return bundled_digest(learner)
    fingerprint = Fingerprint(learner)
    for function in fingerprint.compiled_helpers:  # numba froze their constants, perhaps in a cache on disk
        if (fingerprint.digest, function) not in _refreshed:
            function.recompile()
            _refreshed.add((fingerprint.digest, function))
    return fingerprint.digest


def compile_learner(learner: type, digest: str, fields: tuple[str, ...]) -> tuple[Any, Any]:
    """The compiled `_sit` for the learner as `digest` finds it, and the tuple type that stands for `self`."""
    if (digest, fields) not in _compiled:
        _compiled[digest, fields] = _compile(learner, digest, fields)
    return _compiled[digest, fields]


def _compile(learner: type, digest: str, fields: tuple[str, ...]) -> tuple[Any, Any]:
    # numba's cache finds code and types by name, and notices edits only in this file. So the name carries the digest.
    name = "sit_" + hashlib.sha256(f"{digest}{fields}".encode()).hexdigest()[:20]
    state = globals().setdefault(name, namedtuple(name, fields, module=__name__))
    methods = {each: njit(inline="always", **OPTIONS)(getattr(learner, each)) for each in ("evidence", "learn")}
    bound = FunctionType(_sit.__code__, globals() | methods, name)
    bound.__qualname__ = name
    if is_bundled(learner):
        return cached_njit(**OPTIONS)(bound), state
    # A user's learner is never cached on disk, and an index past the end of an array is an error and not a number.
    return njit(boundscheck=True, **OPTIONS)(bound), state
