"""How often the intervals and verdicts of `report` are wrong, and how often they find what is there.

A study draws its people from a pool, whose own means are therefore the truth. It takes 13 minutes on one core.
The real people need CATWARP_PUBLIC_DATA.
"""

import re
import warnings
from functools import cache

import numpy as np
import pandas as pd
from people import by_rule, lapsing, random_halves, real_people, repeating, simulated, switching
from rates import in_many_studies, show

import catwarp

POOL = 300
MODELS = ["gcm-isw", "gcm-nw"]
GRID = catwarp.load_design("aha-goldstone-1").changed(
    phases=[{"kind": "training", "blocks": 4, "model_answers": "sampled"}, {"kind": "test"}]
)
RATED = catwarp.load_design("shj-2").changed(
    phases=[
        {"kind": "training", "criterion": {"blocks": 1}, "blocks": 5, "model_answers": "sampled"},
        {"kind": "test", "confidence": 5},
    ]
)
BY_SIZE, BY_LINE = (lapsing(0.1, by_rule(dimension)) for dimension in GRID.dimension_names)
HABITS = {
    "lapsers": [lapsing(0.2)],
    "guessers": [lapsing(1)],
    "repeaters": [repeating(0.2)],
    "rule users": [BY_SIZE, BY_LINE],
    "switchers": [switching(BY_SIZE, BY_LINE)],
    "a mixture": [None, None, None, lapsing(0.2), repeating(0.2), lapsing(1), BY_SIZE, switching(BY_SIZE, BY_LINE)],
}
# Which label a rule gives to which side is drawn at random, so on average these people favour no answer.
FAVOUR_NOTHING = {"guessers", "rule users", "switchers"}
DIFFERS = r"is more than chance|[1-9]\d* shows? more than chance"


def pooled(people):
    return pd.concat(each.assign(participant=str(number)) for number, each in enumerate(people)).assign(source="robot")


@cache
def pool_of(kind, model="gcm-isw"):
    random = np.random.default_rng(1)
    return pooled(simulated(GRID, model, {}, random, habit) for habit in np.resize(HABITS[kind], POOL))


@cache
def raters():
    """Some miss the criterion. Most are always sure, and a few seldom are."""
    random = np.random.default_rng(1)
    people = []
    for _ in range(POOL):
        trials = simulated(RATED, "sustain", {}, random)
        confidence = 1 + random.binomial(4, random.beta(4, 0.6), len(trials))
        people.append(trials.assign(confidence=pd.array(confidence, "Int64")).pipe(rated_only_in_the_test))
    return pooled(people)


def rated_only_in_the_test(trials):
    return trials.assign(confidence=trials.confidence.where(trials.phase == "test"))


def drawn(pool, names, condition, first_id=0):
    """These people of a pool as a group. Someone who is named twice counts as two."""
    rows = pool.groupby("participant").indices
    ids = np.repeat([f"p{first_id + number}" for number in range(len(names))], [len(rows[name]) for name in names])
    return pool.iloc[np.concatenate([rows[name] for name in names])].assign(participant=ids, condition=condition)


def groups_from(pools, sizes, random):
    groups = []
    for number, (pool, size) in enumerate(zip(pools, sizes, strict=True)):
        groups.append(drawn(pool, random.choice(pool.participant.unique(), size), "abcdef"[number], 100 * number))
    return pd.concat(groups)


def mean_of_people(trials, column, by, statistic="mean"):
    values = trials[column].astype(float)
    return values.groupby([trials[by], trials.participant]).agg(statistic).groupby(by).mean()


def covered(table, truth, low="low", high="high"):
    """The share of a table's intervals that hold the truth, which has a value for each row."""
    truth = np.asarray(truth, float)
    holds = (table[low] - 1e-9 <= truth) & (truth <= table[high] + 1e-9)
    return holds[table[low].notna()].mean()


def of_measure(table, measure):
    return table[table.measure == measure]


def says(report, pattern):
    return re.search(pattern, report.answer) is not None


@cache
def truth_of(kind, model="gcm-isw"):
    pool = pool_of(kind, model)
    test = pool[pool.phase == "test"]
    grids = {"people": (test.response == "B").groupby(test.item).mean()}
    for name in MODELS:
        grids[name] = catwarp.predict(pool, name, design=GRID).query("phase == 'test'").groupby("item").p_B.mean()
    return {
        "grids": pd.DataFrame(grids),
        "accuracy": mean_of_people(pool, "correct", "phase"),
        "curve": mean_of_people(pool[pool.phase == "training"], "correct", "block"),
        "dependence": catwarp.sequential_dependence(pool, design=GRID).set_index("pairs").dependence,
    }


def two_groups_of_a_kind(number, kind, sizes):
    trials = groups_from([pool_of(kind)] * 2, sizes, np.random.default_rng(number))
    report = catwarp.report(trials, MODELS, design=GRID)
    tables, truth = report.tables, truth_of(kind)
    grid = 100 * truth["grids"].people
    critical = tables["critical_items"].merge(
        tables["items"], on=["condition", *GRID.dimension_names], suffixes=("", "_")
    )
    differences = tables["condition_differences"]
    found = {
        "false: the groups differ": says(report, DIFFERS),
        "covered: differences": covered(differences[differences.measure != "blocks of training"], 0),
        "covered: accuracy": covered(of_measure(tables["conditions"], "accuracy in the test"), truth["accuracy"].test),
        "covered: items": covered(tables["items"], grid[tables["items"]["item"]]),
        "covered: critical items": covered(critical, grid[critical.item_]),
        "covered: curve": covered(tables["learning_curves"], truth["curve"][tables["learning_curves"].block]),
        "covered: dependence": covered(tables["sequential"], truth["dependence"][tables["sequential"].pairs]),
    }
    verdicts = {
        "a model agrees": says(report, "agrees best"),
        "a model is ahead": says(report, "is clearly ahead of"),
        "the sign test decides": says(report, "weights are clearly ahead"),
        "above chance": not says(report, "In “a” and “b”, [a-z ]+ not clearly above chance"),
    }
    if kind in FAVOUR_NOTHING:
        return found | {f"false: {name}": verdict for name, verdict in verdicts.items()}
    r = truth["grids"].corr().people
    found["covered: r"] = covered(tables["agreement"], r[tables["agreement"].model], "r_low", "r_high")
    found["covered: difference in r"] = covered(tables["model_differences"], r[MODELS[0]] - r[MODELS[1]])
    return found | {f"power: {name}": verdict for name, verdict in verdicts.items()}


def equally_good_models(number, size):
    """Lapsers of both models, in the proportion at which the two correlate equally with the population."""
    random = np.random.default_rng(number)
    leads = []
    for model in MODELS:
        grids = truth_of("lapsers", model)["grids"]
        leads.append(
            grids.people.cov(grids[MODELS[0]] / grids[MODELS[0]].std() - grids[MODELS[1]] / grids[MODELS[1]].std())
        )
    n_first = random.binomial(size, leads[1] / (leads[1] - leads[0]))
    pools = [pool_of("lapsers", model) for model in MODELS]
    parts = [(pool, n) for pool, n in zip(pools, [n_first, size - n_first], strict=True) if n]
    trials = groups_from(*zip(*parts, strict=True), random).assign(condition="one")
    return {"false: a model is ahead": says(catwarp.report(trials, MODELS, design=GRID), "is clearly ahead of")}


def ratings_and_a_criterion(number, size):
    pool = raters()
    report = catwarp.report(groups_from([pool] * 2, [size] * 2, np.random.default_rng(number)), design=RATED)
    training = pool[pool.phase == "training"]
    reached = training.groupby(["participant", "block"]).correct.min().groupby("participant").max().mean()
    blocks = training.groupby("participant").block.nunique().mean()
    phases, differences = report.tables["phases"], report.tables["condition_differences"]
    return {
        "false: the groups differ": says(report, DIFFERS),
        "covered: blocks": covered(of_measure(phases, "blocks"), blocks),
        "covered: share who reached it": covered(of_measure(phases, "reached_criterion"), reached),
        "covered: difference in that share": covered(of_measure(differences, "reached criterion"), 0),
        "covered: confidence": covered(of_measure(phases, "confidence"), pool.confidence.mean()),
        "covered: difference in confidence": covered(of_measure(differences, "confidence"), 0),
    }


@cache
def real_pool(study, condition):
    trials = real_people(study)
    return trials[trials.condition == condition]


@cache
def real_truth(study, condition):
    pool = real_pool(study, condition)
    timed = pool[pool.response != ""]
    people = pool.assign(correct=pool.correct.astype(float)).groupby("participant")
    return {
        "accuracy in training": people.correct.mean().mean(),
        "blocks of training": people.block.nunique().mean(),
        "training rt": timed.groupby("participant").rt.median().mean(),
        "rt": mean_of_people(timed, "rt", "item", "median"),
        "items": 100 * mean_of_people(pool, "correct", "item"),
    }


def real_halves(number, study, condition, size):
    report = catwarp.report(random_halves(study, condition, np.random.default_rng(number), at_most=2 * size))
    tables, truth = report.tables, real_truth(study, condition)
    found = {
        "false: the groups differ": says(report, DIFFERS),
        "covered: differences": covered(tables["condition_differences"], 0),
        "covered: items": covered(tables["items"], truth["items"][tables["items"]["item"]]),
    }
    for measure, rows in tables["conditions"].groupby("measure"):
        found[f"covered: {measure}"] = covered(rows, truth[measure])
    if "rt" in tables:
        found["covered: each item's rt"] = covered(tables["rt"], truth["rt"][tables["rt"]["item"]])
    return found


def real_groups(number, conditions, sizes):
    pools = [real_pool("lewandowsky2011", condition) for condition in conditions]
    report = catwarp.report(groups_from(pools, sizes, np.random.default_rng(number)))
    accuracy = [real_truth("lewandowsky2011", condition)["accuracy in training"] for condition in conditions]
    differences = of_measure(report.tables["condition_differences"], "accuracy in training")
    gaps = [first - second for place, first in enumerate(accuracy) for second in accuracy[place + 1 :]]
    return {
        f"{'power' if any(gaps) else 'false'}: the groups differ": says(report, DIFFERS),
        "covered: all differences in accuracy at once": covered(differences, gaps) == 1,
    }


def real_pairs(number, size, n_single, is_exchanged):
    """Everyone learned Types II and VI. If a coin decides which is called a, the conditions do not differ."""
    random = np.random.default_rng(number)
    types = ["type_2", "type_6"]
    pools = [real_pool("lewandowsky2011", condition) for condition in types]
    parts = []
    for place, name in enumerate(random.choice(pools[0].participant.unique(), size + n_single)):
        order = random.permutation(2) if is_exchanged else [0, 1]
        if place >= n_single:
            parts.append(drawn(pools[order[0]], [name], "a", place))
        if place < size:
            parts.append(drawn(pools[order[1]], [name], "b", place))
    report = catwarp.report(pd.concat(parts))
    easy, hard = (real_truth("lewandowsky2011", condition)["accuracy in training"] for condition in types)
    difference = of_measure(report.tables["condition_differences"], "accuracy in training")
    return {
        f"{'false' if is_exchanged else 'power'}: the groups differ": says(report, DIFFERS),
        "covered: difference in accuracy": covered(difference, 0 if is_exchanged else easy - hard),
    }


def main():
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    for size in 5, 12:
        for kind in HABITS if size == 5 else ["rule users", "a mixture"]:
            show(f"Two groups of {size}: {kind}", in_many_studies(two_groups_of_a_kind, kind, [size] * 2))
        show(f"{size} lapsers of two equally good models", in_many_studies(equally_good_models, size))
        show(f"Two groups of {size}, with ratings and a criterion", in_many_studies(ratings_and_a_criterion, size))
        for study, condition in ("lewandowsky2011", "type_4"), ("nosofsky1994", "type_1"):
            show(f"Halves of {size}: {study}, {condition}", in_many_studies(real_halves, study, condition, size))
        show(f"Two real groups of {size}: II and VI", in_many_studies(real_groups, ["type_2", "type_6"], [size] * 2))
        for is_exchanged, what in (True, "exchanged at random"), (False, "II and VI"):
            show(f"{size} real people, paired: {what}", in_many_studies(real_pairs, size, 0, is_exchanged))
    show("Real groups of 8, of whom 5 are in both: exchanged at random", in_many_studies(real_pairs, 8, 3, True))
    show("Real groups of 5 and 20: both I", in_many_studies(real_groups, ["type_1"] * 2, [5, 20]))
    show("Four real groups of 5: all IV", in_many_studies(real_groups, ["type_4"] * 4, [5] * 4))
    show("Three real groups of 5: I, II and VI", in_many_studies(real_groups, ["type_1", "type_2", "type_6"], [5] * 3))


if __name__ == "__main__":
    main()
