"""Compiles a learner's methods with numba, so that each model is written once, as an ordinary class.

In compiled code `self` is a named tuple of the learner's numbers and arrays.
"""

import hashlib
import secrets
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted

from catwarp.plumbing.jit import cached_njit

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
            if len(found) != out.shape[2]:
                raise ValueError("`evidence` did not return one number for each category")
            for k in range(out.shape[2]):
                out[row, trial, k] = found[k]
            if feedback[row, trial] >= 0:
                learn(self, items[row, trial], feedback[row, trial])
        for word in range(len(working)):
            states[members[row], word] = working[word]


def is_bundled(learner: type) -> bool:
    return learner.__module__.startswith("catwarp.")


def new_edition(learner: type) -> str:
    """A name for the learner's code as it is now. Whatever is compiled or kept is filed under it.

    A user's learner can depend on any file or value, so each time that it is loaded, it counts as edited.
    """
    return _source_digest(learner) if is_bundled(learner) else secrets.token_hex(16)


@cache
def _source_digest(learner: type) -> str:
    functions = _methods(learner) + [each.py_func for each in _helpers(learner)]
    files = sorted({function.__code__.co_filename for function in functions})
    return hashlib.sha256(
        b"".join([learner.__name__.encode(), *(Path(file).read_bytes() for file in files)])
    ).hexdigest()


def _methods(learner: type) -> list[FunctionType]:
    return [each for base in learner.__mro__ for each in vars(base).values() if isinstance(each, FunctionType)]


def _helpers(learner: type) -> list[Any]:
    """The compiled functions that the learner calls, each after those that it calls in turn."""
    found, seen = [], set()

    def visit(function: FunctionType) -> None:
        names = function.__code__.co_names
        named = [function.__globals__.get(name) for name in names]
        named += [vars(each).get(name) for each in named if isinstance(each, ModuleType) for name in names]
        called: list[Any] = list(filter(is_jitted, named))
        for each in called:
            if each not in seen:
                seen.add(each)
                visit(each.py_func)
                found.append(each)

    for method in _methods(learner):
        visit(method)
    return found


@cache
def refresh_helpers(learner: type, edition: str) -> None:
    """Once for each edition, since numba freezes the constants in a user's own compiled functions."""
    for each in _helpers(learner):
        if not each.py_func.__module__.startswith("catwarp."):
            each.recompile()


@cache
def compile_learner(learner: type, edition: str, fields: tuple[str, ...]) -> tuple[Any, Any]:
    """The compiled `_sit` for this learner, and the tuple type that stands for `self`."""
    # numba's cache finds code and types by name, and notices edits only in this file. So the name carries the edition.
    name = "sit_" + hashlib.sha256(f"{edition}{fields}".encode()).hexdigest()[:20]
    state = globals().setdefault(name, namedtuple(name, fields, module=__name__))
    methods = {each: njit(inline="always", **OPTIONS)(getattr(learner, each)) for each in ("evidence", "learn")}
    bound = FunctionType(_sit.__code__, globals() | methods, name)
    bound.__qualname__ = name
    if is_bundled(learner):
        return cached_njit(**OPTIONS)(bound), state
    # A user's learner is never cached on disk, and an index past the end of an array is an error and not a number.
    return njit(boundscheck=True, **OPTIONS)(bound), state
