"""The descriptions of the public functions' arguments, which are also the help of the commands' options.

An argument that several functions take is described here, and any other under `Args:` in its function's docstring.
A command's help leaves out everything from the words "In Python" on.
"""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

SHARED = {
    # What is analysed
    "data": "Trial tables, or folders that hold them. In Python, this can also be a DataFrame or `Data`.",
    "design": "The design of any table that has no JSON record and names no bundled design. In Python, give a list for"
    " several.",
    "study": "The study file with the exclusion rules, if it is not in a folder above the data.",
    # Models, and what is fitted
    "model": "A bundled model's name, or your own .py file. In Python, this can also be a `Model` or your class.",
    "models": "A bundled model's name, or your own .py file. In Python, this can also be a `Model`, your class, or a"
    " list of any of these.",
    "parameters": "A value to fix, such as c=5, w=0.7,0.3, or gcm:c=5 for one model only. In Python,"
    ' give a dict such as `{"c": 5, "w": [0.7, 0.3]}`.',
    "free": "A parameter to fit besides those that each model fits by default. In Python, give a list.",
    "bounds": 'Other bounds to fit within, such as c=1:20. In Python, give a dict such as `{"c": (1, 20)}`.',
    "same_responding": "Fit in every model each response option that any of them fits. Otherwise, each model has only"
    " its own and a lapse.",
    "phase": "Whose responses are scored: those of training, of the test, or both. Models learn from every trial.",
    "by_condition": "For counts and curves, a parameter that may differ between the designs. In Python, give a list.",
    "intervals": "Add 95% profile-likelihood intervals of the parameters.",
    "effort": "Search this many times as long for the best fit.",
    "vary": "The range of simulated people's true values, such as c=5:20. Other free parameters vary round their"
    ' defaults. In Python, give a dict such as `{"c": (5, 20)}`.',
    "effects": "For a study, an effect to put into the simulated people. With slow:c=0.5, c is half as large in the"
    " condition or level slow, and slow:lapse=+0.1 adds. Join levels with & for an interaction, or name a numeric"
    ' question for an effect per standard deviation. In Python, give a dict such as `{"slow:c": 0.5}`.',
    "pilot": "For a study, the folder of a pilot's `infer`. Simulated people come from its population.",
    "runs": "How many simulated participants of each model sit each design.",
    # Formulas
    "people": "A table with a row for each `participant`, and a column for each further variable of a formula. In"
    " Python, this can also be a DataFrame.",
    "skip_incomplete": "Leave out, and list, anyone who lacks a variable of the formula. Otherwise that is an error.",
    # Sessions with people
    "screen_width_cm": "The width of the screen. Without it, the stored calibration is used.",
    "screen": "Which monitor, counted from 1. Without it, the calibrated one is used, or else the first.",
    "markers": "Where markers go in place of the design's devices: lsl, serial:PORT, FILE.py:FUNCTION or none. In"
    " Python, this can also be a function that takes a `Marker`, or a list.",
    "practice": "Mark the session as a practice run, which takes no place on a roster and is never analysed.",
    "robot": "Mark the data as simulated, because a program presses the keys. Online, it needs no consent text.",
    "participants": "For a design, how many good sessions are wanted. Without it, 500.",
    # Where work runs, and where it goes
    "seed": "The same seed gives the same result.",
    "out": "The folder for the results. In Python, nothing is written without it.",
    "jobs": "How many processes to use. Without it, long work uses all cores.",
    "scheduler": "The address of a Dask scheduler to run on.",
}
ARGS_SECTION = re.compile(r"\n\nArgs:((?:\n    .*)+)")


def descriptions(function: Callable[..., Any]) -> dict[str, str]:
    """Read what the docstring says of each argument."""
    section = ARGS_SECTION.search(inspect.getdoc(function) or "")
    entries = re.findall(r"\n    (\w+): (.*(?:\n        .*)*)", section[1] if section else "")
    return {name: " ".join(text.split()) for name, text in entries}


def with_shared_arguments(function: Function) -> Function:
    """Complete the docstring with the shared description of each argument that it leaves out."""
    if function.__doc__ is None:  # as under `python -OO`
        return function
    described = SHARED | descriptions(function)
    entries = [
        textwrap.fill(f"{name}: {described[name]}", 116, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name in inspect.signature(function).parameters
    ]
    opening, returns, rest = ARGS_SECTION.sub("", inspect.getdoc(function) or "").partition("\n\nReturns:")
    function.__doc__ = "\n".join([opening, "", "Args:", *entries]) + returns + rest
    return function
