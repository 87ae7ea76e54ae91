"""A program written against release 1 keeps working. Later releases may add, but not change or remove."""

import json

import pytest
import release_1
from helpers import ROOT

import catwarp

RELEASE = json.loads((ROOT / "tests" / "samples" / "release-1.json").read_text("utf-8"))


def test_every_name_is_still_public():
    assert set(RELEASE["names"]) <= set(catwarp.__all__)
    assert issubclass(catwarp.CatwarpError, Exception) and issubclass(catwarp.CatwarpWarning, UserWarning)


@pytest.mark.parametrize("name", RELEASE["functions"])
def test_arguments_keep_their_names_and_order(name):
    then, now = RELEASE["functions"][name], release_1.arguments(release_1.public(name))
    then = [each[:2] for each in then if (name, each[0]) != ("fit", "by_condition")]  # as the changelog says
    positional = [each for each in then if each[1] != "KEYWORD_ONLY"]
    assert [each[:2] for each in now[: len(positional)]] == positional
    assert [each for each in then if each not in [own[:2] for own in now]] == []
    assert [each for each in now if each[:2] not in then and each[2] == "required"] == []


@pytest.mark.parametrize("command", RELEASE["commands"])
def test_commands_keep_their_flags(command):
    then, now = RELEASE["commands"][command], release_1.flags(command)
    assert then.keys() <= now.keys()
    assert [flag for flag in now if now[flag] == "required" and then.get(flag) != "required"] == []


@pytest.mark.parametrize("model", RELEASE["models"])
def test_models_keep_their_parameters_defaults_and_bounds(model):
    now = release_1.parameters(model)
    then = RELEASE["models"][model] | {"lapse": ["0", "free, 0 to 0.5"]}  # as the changelog says
    assert {name: now.get(name) for name in then} == then


@pytest.mark.parametrize("case", RELEASE["simulations"])
def test_a_seed_gives_the_same_simulated_trials(case):
    design, model = case.split()
    if design == "medin-schaffer-5-4":  # it leaves out model_answers, so this is the changelog's upgrade step
        training, test = catwarp.load_design(design).model_dump(exclude_none=True)["phases"]
        design = catwarp.load_design(design).changed(phases=[training | {"model_answers": "best"}, test])
    then, now = RELEASE["simulations"][case], release_1.simulation(design, model)
    assert (now["trials"], now["sequence"]) == (then["trials"], then["sequence"])
    assert now["p_B"] == pytest.approx(then["p_B"], abs=1e-7)


def test_results_keep_their_tables_and_columns():
    now = release_1.results()
    lost = [
        (call, table, column)
        for call, tables in RELEASE["results"].items()
        for table, columns in tables.items()
        for column in columns
        if column not in now[call].get(table, []) and table != "strategy_accuracy"  # now bound_recovery, of `bounds`
    ]
    assert lost == []
