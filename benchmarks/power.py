"""Whether `power` keeps its word: how often the real analysis finds the effect in fresh rehearsals of the planned size.

python benchmarks/power.py FOLDER [CASE...] [--rehearsals 200] [--jobs 1]

FOLDER keeps each plan and each rehearsal's result, so a second run goes on from there. Put it outside the repository,
and empty it after a change to catwarp. To add a case, list it in CASES, with its own `analyse` if need be.
"""

import argparse
import json
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import joblib
import pandas as pd
from scipy import stats

import catwarp

FIRST_SEED = 1000  # of the rehearsals. The plan has 0
TRAINING = '{ kind = "training", blocks = 6 }'
TO_A_CRITERION = '{ kind = "training", blocks = 10, criterion = { blocks = 1 } }'
DESIGN = """
categories = ["A", "B"]
dimensions = [{ name = "square_size", levels = 3 }, { name = "line_position", levels = 3 }]
stimuli = { square_size = [7, 5, 3], line_position = [0.25, 0.5, 0.75] }
items = [
    { levels = [1, 1], category = "A" }, { levels = [1, 2], category = "A" }, { levels = [2, 1], category = "A" },
    { levels = [3, 3], category = "A" }, { levels = [2, 2], category = "B" }, { levels = [2, 3], category = "B" },
    { levels = [3, 2], category = "B" }, { levels = [1, 3], category = "B" },
]
phases = [
    { kind = "questionnaire", questions = [{ name = "span", text = "Span?", type = "number", min = 2, max = 9 }] },
    TRAINING,
]
"""
TWO_GROUPS = 'conditions = [{ name = "fast", design = "design.toml" }, { name = "slow", design = "design.toml" }]'
FACTORIAL = """conditions = [
    { name = "fast-low", design = "design.toml", factors = { pace = "fast", load = "low" } },
    { name = "fast-high", design = "design.toml", factors = { pace = "fast", load = "high" } },
    { name = "slow-low", design = "design.toml", factors = { pace = "slow", load = "low" } },
    { name = "slow-high", design = "design.toml", factors = { pace = "slow", load = "high" } },
]"""


def by_report(rehearsal, study, case):
    """Whether each term of the formula is found."""
    tests = catwarp.report(rehearsal, formula=case.planned["formula"], study=study).tables["anova"]
    return dict(zip(tests["term"], (tests["verdict"] == "found").tolist(), strict=True))


def by_infer(rehearsal, study, case):
    """Whether each term's interval excludes 0, and whether the verdict puts it in this parameter or another."""
    options = {"formula": case.planned["formula"], "phase": "training", "study": study, "jobs": 1}
    result = catwarp.infer(rehearsal, case.model, case.people["parameters"], **options)
    found = {}
    for row in result.terms.itertuples():
        found[row.term] = bool(row.low > 0 or row.high < 0)
        found[f"{row.term}, in any parameter"] = found[row.term] or row.verdict == "this or another differs"
    return found | {"(a trusted run)": result.trusted}


def by_comparison(rehearsal, study, case):
    """Whether each model is named as the commonest."""
    models = [case.model, *case.planned["rivals"]]
    result = catwarp.infer(rehearsal, models, case.people["parameters"], phase="training", study=study, jobs=1)
    is_named = result.models["exceedance"] >= 0.95
    return dict(zip(result.models["model"], is_named.tolist(), strict=True)) | {"(a trusted run)": result.trusted}


class Case(NamedTuple):
    study: str  # the study file, without its seed and its participants
    people: dict  # options of both `power` and `simulate_study`
    planned: dict  # further options of `power`
    analyse: Callable = by_report
    model: str = "gcm"
    design: str = DESIGN.replace("TRAINING", TRAINING)


GAMMA_1 = {"parameters": {"gamma": 1}}
CASES = {
    "parameter": Case(
        TWO_GROUPS, GAMMA_1 | {"effects": {"slow:c": 0.5}}, {"formula": "c ~ condition + span"}, by_infer
    ),
    "interaction": Case(
        f'within = "load"\nmemory = "afresh"\n{FACTORIAL}',
        GAMMA_1 | {"effects": {"slow&high:c": 0.4}},
        {"formula": "c ~ pace * load + span"},
        by_infer,
    ),
    "model": Case(TWO_GROUPS, GAMMA_1, {"rivals": ["prototype"]}, by_comparison),
    "accuracy": Case(TWO_GROUPS, {"effects": {"slow:c": 0.5}}, {"formula": "accuracy ~ condition + span"}),
    "accuracy-interaction": Case(
        f'within = "load"\nmemory = "afresh"\n{FACTORIAL}',
        {"effects": {"slow&high:c": 0.6}},
        {"formula": "accuracy ~ pace * load"},
    ),
    "accuracy-covariate": Case(TWO_GROUPS, {"effects": {"span:c": 1.4}}, {"formula": "accuracy ~ condition + span"}),
    "blocks-with-exclusions": Case(
        f"exclude.missed_criterion = true\n{TWO_GROUPS}",
        {"effects": {"slow:c": 0.5}},
        {"formula": "blocks ~ condition"},
        design=DESIGN.replace("TRAINING", TO_A_CRITERION),
    ),
}


def write_study(folder, case, participants):
    (folder / "design.toml").write_text(case.design)
    (folder / "study.toml").write_text(f"seed = 1\nparticipants = {participants}\n{case.study}\n")
    return folder / "study.toml"


def planned(folder, case, jobs):
    if not (folder / "plan" / "sample_size.csv").exists():
        study = write_study(folder, case, participants=120)  # which suits any case's cells
        catwarp.power(study, case.model, **case.people, **case.planned, out=folder / "plan", jobs=jobs)
    return pd.read_csv(folder / "plan" / "sample_size.csv").iloc[0]


def rehearsed(study, case, seed):
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    kept = study.with_name(f"rehearsal-{seed}.json")
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            rehearsal = catwarp.simulate_study(study, case.model, **case.people, seed=seed, out=folder, jobs=1)
            n_recruited = rehearsal.participants["participant"].nunique()
            kept.write_text(json.dumps({"found": case.analyse(rehearsal.path, study, case), "recruited": n_recruited}))
    return json.loads(kept.read_text())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--rehearsals", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for name in options.cases or CASES:
        case, folder = CASES[name], options.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        plan = planned(folder, case, options.jobs)
        print(f"{name}: {plan.n_needed} people ({plan.low} to {plan.high}) for a power of {plan.power:.1%}", flush=True)
        study = write_study(folder, case, int(plan.n_needed))
        seeds = range(FIRST_SEED, FIRST_SEED + options.rehearsals)
        results = joblib.Parallel(options.jobs)(joblib.delayed(rehearsed)(study, case, seed) for seed in seeds)
        for what, found in pd.DataFrame([each["found"] for each in results]).items():
            low, high = stats.binomtest(int(found.sum()), len(found)).proportion_ci(method="wilson")
            print(f"    {what}: found in {found.mean():.1%} ({low:.1%} to {high:.1%}) of {len(found)} rehearsals")
        recruited = pd.Series([each["recruited"] for each in results]).mean()
        print(f"    recruited: {recruited:.1f} on average, and {plan.to_recruit} were planned", flush=True)


if __name__ == "__main__":
    main()
