"""Describes what catwarp offers, through its public interface alone.

Run at release 1 (commit 3c2874b), this wrote samples/release-1.json, which must never be edited.
"""

import hashlib
import inspect
import io
import json
import re
import sys
import warnings
from contextlib import redirect_stdout, suppress

import catwarp
from catwarp.cli import main

COMMANDS = [
    *("run", "calibrate", "check", "study new", "study next", "study status", "study exclude", "designs", "models"),
    *("simulate", "predict", "fit", "recover", "power", "search", "decompose"),
    *("replicate", "report", "import", "export"),
]
METHODS = {
    "BayesianCategory": ["hypotheses", "likelihood", "posterior", "density", "sample"],
    "Learner": ["prepare", "start", "evidence", "learn", "learned"],
}


def arguments(function):
    """Each argument as [name, kind, default], in order."""
    return [
        [each.name, each.kind.name, "required" if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def public(name):
    owner, _, method = name.partition(".")
    found = getattr(catwarp, owner)
    return getattr(found, method) if method else getattr(found, "py_func", found)


def flags(command):
    """Each flag in the command's help, with its default if it states one."""
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([*command.split(), "--help"])
    found = {}
    for entry in re.split(r"\n  (?=-)", printed.getvalue().partition("Options:")[2])[1:]:
        default = re.search(r"\[default: (.*?)\]", " ".join(entry.split()))
        for flag in re.findall(r"(?<!\S)--?[a-z][a-z-]*", re.split(r"\s{2,}", entry)[0]):
            found[flag] = "required" if "[required]" in entry else default and default[1]
    return found


def parameters(model):
    return {row.parameter: [row.default, row.fitting] for row in catwarp.list_models(model).itertuples()}


def simulation(design, model):
    """A digest of every trial's item, feedback and response, and sums of the probabilities."""
    trials = catwarp.simulate_participants(design, model, n=3, seed=11).trials
    sequence = trials[["participant", "phase", "block", "trial", "item", "feedback", "response"]].to_numpy().tolist()
    return {
        "trials": len(trials),
        "sequence": hashlib.sha256(json.dumps(sequence).encode()).hexdigest()[:16],
        "p_B": trials.groupby("participant").p_B.sum().round(9).tolist(),
    }


def results():
    """The columns of each table that the analyses return."""
    design = catwarp.load_design("aha-goldstone-1")
    simulated = catwarp.simulate_participants(design, "gcm-isw", n=4, seed=1)
    data, fixed = catwarp.read_data(simulated.trials), {"c": 10, "gamma": 1, "w": [0.5, 0.5]}
    with warnings.catch_warnings(action="ignore", category=catwarp.CatwarpWarning):
        tables = {
            "simulate": {name: getattr(simulated, name) for name in ("trials", "grids", "participants")},
            "read_data": {name: getattr(data, name) for name in ("trials", "participants", "excluded")},
            "predict": {"trials": catwarp.predict(data, "gcm")},
            "check_model": {"rules": catwarp.check_model("gcm")},
            "report": catwarp.report(data, ["gcm", "gcm-nw"]).tables,
            "fit": catwarp.fit(data, ["gcm", "gcm-nw"], fixed, phase="test", folds=2, intervals=True).tables,
            "fit_counts": catwarp.fit_counts("published", "gcm", fixed, runs=1).tables,
            "recover": catwarp.recover(design, "gcm", fixed, n=2).tables,
            "power": catwarp.power(design, "gcm", "gcm-nw", fixed, n=2, largest=3).tables,
            "decompose": catwarp.decompose(figure=1).tables,
        }
    return {call: {name: list(table) for name, table in own.items()} for call, own in tables.items()}


if __name__ == "__main__":
    models, designs = catwarp.list_models().model.unique(), catwarp.list_designs().design
    functions = [name for name in catwarp.__all__ if not name.startswith("Catwarp")]
    functions += [f"{owner}.{method}" for owner, methods in METHODS.items() for method in methods]
    pairs = [("aha-goldstone-1", model) for model in models] + [(design, "alcove") for design in designs]
    release = {
        "names": catwarp.__all__,
        "functions": {name: arguments(public(name)) for name in functions},
        "commands": {command: flags(command) for command in COMMANDS},
        "models": {model: parameters(model) for model in models},
        "simulations": {f"{design} {model}": simulation(design, model) for design, model in pairs},
        "results": results(),
    }
    json.dump(release, sys.stdout, indent=1)
