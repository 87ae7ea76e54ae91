"""How often `bounds` names the strategy that someone used. A study is one person's last run.

python benchmarks/error_rates/of_bounds.py [made_up] [two_values] [models] [stated] [real]

`real` needs CATWARP_PUBLIC_DATA.
"""

import sys
import warnings
from functools import cache

import numpy as np
import pandas as pd
import people
import rates

import catwarp

DESIGNS = {  # the dimensions of each
    "ashby-rule": ["spatial_frequency", "orientation"],
    "ashby-integration": ["spatial_frequency", "orientation"],
    "aha-goldstone-1": ["square_size", "line_position"],
    "aha-goldstone-2": ["square_size", "line_position"],
}
# Where each of Aha & Goldstone's two rules gives B: one holds above the grid's diagonal, and the other below.
TAUGHT_RULES = {
    "aha-goldstone-1": (lambda size, line: line < 6.5, lambda size, line: size > 6.5),
    "aha-goldstone-2": (lambda size, line: size < 2.5, lambda size, line: line > 2.5),
}
LAST_TRIALS = 100  # of Ashby's designs, which have no test
MISPERCEPTION = 0.15  # in SDs of the stimuli. On Aha & Goldstone's grid it is a third of a step
MUCH_MISPERCEPTION = 1  # it puts about a quarter of responses on the wrong side


def _as_labels(is_first, random):
    return np.where(is_first, *random.permutation(["A", "B"]))


def _passes(values, random, lowest, highest):
    values = random.choice([-1, 1]) * np.asarray(values)
    return values > random.uniform(*np.quantile(values, [lowest, highest]))


def by_line(x, y):
    """A line at 30 to 60 degrees to the axes."""

    def responses(trials, random):
        angle = np.radians(random.uniform(30, 60)) * random.choice([-1, 1])
        values = np.cos(angle) * trials[x] / trials[x].std() + np.sin(angle) * trials[y] / trials[y].std()
        return _as_labels(_passes(values, random, 0.35, 0.65), random)

    return responses


def by_conjunction(x, y):
    def responses(trials, random):
        return _as_labels(_passes(trials[x], random, 0.25, 0.5) & _passes(trials[y], random, 0.25, 0.5), random)

    return responses


def by_taught_regions(design):
    """The border is near the diagonal, or else across one dimension, between the two clusters of training items."""

    def responses(trials, random):
        size, line = (trials[name] for name in DESIGNS[design])
        across = size < 5.5 if design == "aha-goldstone-1" else size < 3.5
        is_above = line - size > random.choice([-0.5, 0.5]) if random.random() < 0.5 else across
        above, below = TAUGHT_RULES[design]
        return np.where(np.where(is_above, above(size, line), below(size, line)), "B", "A")

    return responses


def misperceiving(dimensions, habit, sd=MISPERCEPTION):
    def responses(trials, random):
        seen = {name: random.normal(trials[name], sd * trials[name].std()) for name in dimensions}
        return habit(trials.assign(**seen), random)

    return responses


def after(first, second):
    """The second habit changes the responses of the first."""
    return lambda trials, random: second(trials.assign(response=first(trials, random)), random)


def slipping_to_one_key(share):
    return lambda trials, random: np.where(random.random(len(trials)) < share, "A", trials.response)


def kinds_of_people(design):
    """By name, the families that would be right, and the habit."""
    x, y = DESIGNS[design]
    rule, guess, line, conjunction = people.by_rule(x), people.lapsing(1), by_line(x, y), by_conjunction(x, y)

    def human(habit):
        return people.lapsing(0.1, misperceiving([x, y], habit))

    kinds = {
        "rule": (f"rule_{x}", rule),
        "rule, 5% lapses": (f"rule_{x}", people.lapsing(0.05, rule)),
        "rule, 10% lapses": (f"rule_{x}", people.lapsing(0.1, rule)),
        "rule, 20% lapses": (f"rule_{x}", people.lapsing(0.2, rule)),
        "rule, 10% slips to one key": (f"rule_{x}", after(rule, slipping_to_one_key(0.1))),
        "rule, 20% repeats": (f"rule_{x}", after(rule, people.repeating(0.2))),
        "rule, noise and lapses": (f"rule_{x}", human(rule)),
        "guess": ("guess biased_guess", guess),
        "guess, 50% repeats": ("guess biased_guess", after(guess, people.repeating(0.5))),
        "linear, noise": ("linear", misperceiving([x, y], line)),
        "linear, noise and lapses": ("linear", human(line)),
        "conjunction, noise": ("conjunction", misperceiving([x, y], conjunction)),
        "conjunction, noise and lapses": ("conjunction", human(conjunction)),
        "rule to rule, noise and lapses": ("switch", human(people.switching(rule, people.by_rule(y)))),
        "guess to rule, noise and lapses": ("switch", human(people.switching(guess, rule))),
        "guess to linear, noise and lapses": ("switch", human(people.switching(guess, line))),
    }
    if design in TAUGHT_RULES:
        kinds["regions, 10% lapses"] = "regions", people.lapsing(0.1, by_taught_regions(design))
        kinds["regions, noise and lapses"] = "regions", human(by_taught_regions(design))
    kinds["rule, much noise"] = f"rule_{x}", misperceiving([x, y], rule, MUCH_MISPERCEPTION)
    kinds["linear, much noise"] = "linear", misperceiving([x, y], line, MUCH_MISPERCEPTION)
    return kinds


@cache
def last_runs(design):
    """Each study has its own stimuli, or its own order of them."""
    trials = catwarp.simulate_participants(design, "gcm", n=rates.STUDIES, seed=1).trials
    trials = trials[trials.stage == trials.stage.max()].groupby("participant").tail(LAST_TRIALS)
    return [own for _, own in trials.groupby("participant")]


def with_habit(design, habit, seed):
    random = np.random.default_rng(seed)
    trials = pd.concat(own.assign(response=habit(own, random)) for own in last_runs(design))
    return trials.drop(columns="correct")


def best_families(report):
    return report.tables["bounds"].query("best").model


def show_found(title, trials, right):
    found = best_families(catwarp.fit_bounds(trials, n=0))
    is_right = found.isin(right.split())
    wrong = {f"called {family}": found == family for family in found[~is_right].value_counts().index}
    rates.show(title, pd.DataFrame({"named rightly": is_right} | wrong))


def made_up():
    for design in DESIGNS:
        for seed, (name, (right, habit)) in enumerate(kinds_of_people(design).items()):
            show_found(f"{design}: {name}", with_habit(design, habit, seed), right)


def two_values():
    """Shepard, Hovland & Jenkins's eight stimuli, with 10% lapses."""
    names = list(catwarp.load_design("shj-1").item_set.dimension_names)
    tests = {
        f"rule_{names[0]}": lambda x, y, z: x,
        "conjunction": lambda x, y, z: x & ~y,
        "linear": lambda x, y, z: (x & y) | (x & z) | (y & z),
        "regions": lambda x, y, z: (z & x) | (~z & y),
        "quadratic": lambda x, y, z: x ^ y,
    }
    for seed, (right, test) in enumerate(tests.items()):

        def habit(trials, random, test=test):
            return _as_labels(test(*(trials[name] == trials[name].max() for name in names)), random)

        show_found(f"shj-1: {right}", with_habit("shj-1", people.lapsing(0.1, habit), seed), right)


def models():
    """Neither model has rules. gcm-isw has weights that differ by region, and gcm-nw has not."""
    for design in TAUGHT_RULES:
        for model in "gcm-nw", "gcm-isw":
            trials = catwarp.simulate_participants(design, model, n=rates.STUDIES, seed=2).trials
            found = best_families(catwarp.fit_bounds(trials.query("phase == 'test'"), n=0))
            rates.show(f"{design}: {model}", pd.get_dummies(found))


def stated():
    """The page's check of recovery, beside what happens to the people themselves."""
    for design in DESIGNS:
        for name in "rule, 10% lapses", "rule, noise and lapses":
            right, habit = kinds_of_people(design)[name]
            report = catwarp.fit_bounds(with_habit(design, habit, 100), n=400)
            share = report.tables["bound_recovery"].set_index(["true_model", "best_model"]).share[right, right]
            print(f"{design}: {name}: {rates.rate(best_families(report) == right)}, and the page says {share:.1%}")


def real():
    """Flesch's people were taught a rule for each of two gardens. Nobody can switch in trials that are shuffled."""
    trials = people.real_people("flesch2018").query("phase == 'test'")
    order = trials.sample(frac=1, random_state=1).sort_values("participant", kind="stable")
    in_place = trials.sort_values("participant", kind="stable")
    shuffled = order.assign(**{name: in_place[name].to_numpy() for name in ("trial", "block", "stage")})
    for name, own in ("as they were", trials), ("shuffled", shuffled):
        found = best_families(catwarp.fit_bounds(own, n=0))
        rates.show(f"flesch2018's runs of the test, {name}", pd.get_dummies(found))


if __name__ == "__main__":
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    for part in made_up, two_values, models, stated, real:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
