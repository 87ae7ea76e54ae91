"""An option never does something else than it seems to, or nothing."""

import pytest

import catwarp
from catwarp.models.loading import load_models


@pytest.mark.parametrize(
    ("name", "models"),
    [
        ("r", ["gcm", "sustain"]),
        ("capacity", ["exit", "local-attention"]),
        ("exemplar_rate", ["gcm-isw", "exit"]),
        ("phi", ["alcove", "diva"]),
        ("rate", ["gcm-rw", "diva"]),
    ],
)
def test_a_bare_name_with_two_meanings_is_refused(name, models):
    with pytest.raises(catwarp.CatwarpError, match=f"as in {models[0]}:{name}"):
        load_models(models, {name: 1})
    assert [model.values for model in load_models(models, {f"{models[0]}:{name}": 1})] == [{name: 1}, {}]
    assert [model.values[name] for model in load_models(models, {name: 1, f"{models[1]}:{name}": 0.5})] == [1, 0.5]


@pytest.mark.parametrize("name", ["c", "gamma", "lapse", "weight_rate", "gate_c"])
def test_a_bare_name_with_one_meaning_reaches_every_model_that_has_it(name):
    having = catwarp.list_models().query("parameter == @name").model.tolist()
    assert len(having) > 1 and all(model.values == {name: 1} for model in load_models(having, {name: 1}))


def test_your_own_parameter_goes_by_its_description():
    class Mine(catwarp.Learner):
        c = catwarp.parameter(1.0, "How steeply similarity falls")
        r = catwarp.parameter(1.0, "the learning rate")

    assert [model.values for model in load_models(["gcm", Mine], {"c": 2})] == [{"c": 2}] * 2
    with pytest.raises(catwarp.CatwarpError, match="the learning rate in Mine"):
        load_models(["gcm", Mine], {"r": 2})


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit data -m gcm -m sustain --free r", "as in gcm:r"),
        ("fit data -m gcm -m sustain --bounds r=1:2", "as in gcm:r"),
        ("fit data -m gcm --runs 100", "--runs has no effect"),
        ("fit published --to counts -m gcm --pooled", "--pooled has no effect"),
        ("fit curves.csv --to curves -m gcm --pooled", "--pooled has no effect"),
        ("fit curves.csv --to curves -m gcm --intervals", "--intervals has no effect"),
        ("decompose --figure 1 --gamma 9", "Leave out --gamma"),
        ("decompose --figure 1 --category A", "Give --design"),
        ("import raw --mapping m.toml --start", "Leave out --out"),
        ("import raw --mapping m.toml --encoding utf-16", "set `encoding` in the mapping"),
        ("export data --bids --include dates", "Leave out --include dates"),
    ],
)
def test_an_option_that_would_mislead_or_be_ignored_is_refused(cli, command, message):
    status, output = cli(command, "--out out")
    assert (status, message in output) == (2, True)


def test_a_self_test_takes_no_ruler(cli):
    assert "Leave out --ruler-cm" in cli("calibrate --test-only --ruler-cm 15")[1]
