"""A methods text follows the options that were given. All participants are made up or simulated."""

import re
import tomllib

import pandas as pd
import pytest
from helpers import COIN, ROOT, tosses, words_of

import catwarp
from catwarp.pages.references import WORKS, references_for

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")]

PEOPLE = [("p", "one", 9, 3), ("q", "one", 8, 4)]
CURVE = pd.DataFrame({"design": "shj-1", "block": [1, 2], "error": [0.4, 0.2], "source": "made up"})
PAIR = ["gcm-nw", "prototype"]
FIXED = {"c": 2, "bias": [0.5, 0.5], "lapse": 0}

# A call, its further options, and what the text has only with those options.
CASES = {
    "fit": (
        lambda models="gcm-nw", parameters=None, **options: catwarp.fit(tosses(*PEOPLE), models, parameters, **options),
        {
            "models": PAIR,
            "parameters": {"c": 2},
            "bounds": {"bias": (0.2, 0.9)},
            "phase": "test",
            "folds": 3,
            "intervals": True,
            "effort": 2,
            "seed": 41,
        },
        [
            "Akaike",
            "Minda",
            "c = 2",
            "between 0.2 and 0.9",
            "test responses",
            "3 folds",
            "profile",
            "2 times",
            "seed 41",
        ],
    ),
    "curves": (
        lambda parameters=FIXED, runs=1, **options: catwarp.fit_curves(
            CURVE, "gcm-nw", parameters, runs=runs, **options
        ),
        {"parameters": {"bias": [0.5, 0.5]}, "runs": 3, "seed": 41},
        ["fitted c between", "The search used", "3 simulated participants", "seed 41"],
    ),
    "infer": (
        lambda models="gcm-nw", parameters=FIXED | {"repeat": 0}, **options: catwarp.infer(
            tosses(*PEOPLE), models, parameters, **options
        ),
        {
            "models": PAIR,
            "parameters": {"c": 2, "lapse": 0, "repeat": 0},
            "spread_priors": {"bias": (0.2, 0.6)},
            "seed": 41,
        },
        ["Neal", "Stephan", "Rigoux", "0.2 to 0.6 for bias", "effective draws", "seed 41"],
    ),
    "bounds": (
        lambda n=0, **options: catwarp.fit_bounds(
            catwarp.simulate_participants("ashby-rule", "gcm", n=1, seed=1).trials, n=n, **options
        ),
        {"n": 2, "trials": 150, "criterion": "aic", "seed": 41},
        ["2 participants of each family", "2 runs of 150", "Akaike", "seed 41"],
    ),
    "recover": (
        lambda models="gcm-nw", n=2, **options: catwarp.recover(COIN, models, {"c": 2}, n=n, **options),
        {"models": PAIR, "n": 3, "vary": {"bias": (0.3, 0.7)}, "seed": 41},
        ["Schwarz", "3 participants", "between 0.3 and 0.7", "seed 41"],
    ),
    "power": (
        lambda rule="aic", **options: catwarp.power(COIN, *PAIR, {"c": 2}, n=2, rule=rule, **options),
        {"rule": "bic", "largest": 7, "target": 0.9, "false_alarms": 0.01, "seed": 41},
        ["Schwarz", "up to 7,", "at least 90%", "at most 1%", "seed 41"],
    ),
    "search": (
        lambda steps=1, starts=1, **options: catwarp.search_design(
            "aha-goldstone-1", ["gcm-nw", "gcm-isw"], steps=steps, starts=starts, runs=2, **options
        ),
        {"steps": 3, "starts": 2, "parameters": {"c": 12}, "seed": 41},
        ["3 steps", "1 more from random", "c = 12", "seed 41"],
    ),
    "effects": (
        lambda effects="blocking", runs=10, **options: catwarp.check_effects(
            "gcm", effects=effects, runs=runs, **options
        ),
        {"effects": "five-four", "runs": 11, "parameters": {"c": 12}, "seed": 41},
        ["Schaffer", "11 simulated participants", "c = 12", "seed 41"],
    ),
    "decompose": (
        lambda **options: catwarp.decompose([0, 0.1, 1], **options),
        {"gamma": 3, "sample": 50, "seed": 41},
        ["γ = 3", "50 exact draws", "seed 41"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_text_has_what_ran_and_nothing_that_did_not(name):
    call, options, expected = CASES[name]
    plain, changed = (words_of(result).rpartition(" Methods ")[2] for result in (call(), call(**options)))
    assert [each for each in expected if each not in changed or each in plain] == []


def test_only_a_citation_becomes_a_reference_and_a_labs_own_is_left_to_the_lab():
    text = "Pilot, 2024 cohort; the condition Spring (2021); after Hautus (1995), or van der Maas and Raijmakers (2009)"
    hautus, own = references_for(text, sources=["van der Maas and Raijmakers (2009)", "Unused (2001)"])
    assert (
        hautus.startswith("Hautus, M. J. (1995).")
        and own == "van der Maas & Raijmakers (2009). [Complete this reference.]"
    )


def test_every_work_that_a_bundled_source_cites_is_known_and_every_known_work_is_cited():
    files = [file for file in (ROOT / "src").rglob("*") if file.suffix in (".py", ".toml")]
    texts = [file.read_text("utf-8") for file in files if file.name != WORKS.name]
    for source in (source for text in texts for source in re.findall(r'^\s*source = "(.*)"', text, re.MULTILINE)):
        assert len(references_for(source)) == len(re.findall(r"\((?:\d{4}|n\.d\.)\)", source)), source
    all_works = tomllib.loads(WORKS.read_text("utf-8")).values()
    assert set(references_for(re.sub(r'"\s+f?"', "", " ".join(texts)).replace('"', ";"))) == set(all_works)
