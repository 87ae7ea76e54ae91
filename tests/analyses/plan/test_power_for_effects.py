"""The number of people for an effect: the pool, the chances against analytic answers, and the preregistration."""

import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from planned import DESIGN, FACTORIAL, MIXED, NUMBERS_AS_LEVELS, TWO_GROUPS, tiny_study
from scipy import stats

import catwarp
from catwarp import CatwarpError, CatwarpWarning
from catwarp.analyses.plan.power import of_measures
from catwarp.analyses.plan.power.planned_analysis import Sought
from catwarp.analyses.plan.power.pool import arms_of, even_traits, make_pool
from catwarp.analyses.plan.power.preregistration import Draft
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.analyses.plan.power.sought import sought_in
from catwarp.analyses.plan.study_population import study_population
from catwarp.behaviour.measures import Measure, training_accuracy
from catwarp.cli import main
from catwarp.computing.workers import Workers
from catwarp.design.study.study_file import load_study
from catwarp.formulas.formula import Variable, parse_formulas, term_name

ACCURACY = {"formula": "accuracy ~ condition", "jobs": 1}


@pytest.fixture(autouse=True)
def fewer_studies(monkeypatch):
    monkeypatch.setattr(of_measures, "STUDIES", 200)
    monkeypatch.setattr(of_measures, "ROUGHLY", 100)


def population(folder, conditions=TWO_GROUPS, effects=None):
    return study_population(load_study(tiny_study(folder, conditions)), catwarp.load_model("gcm"), None, effects)


def pool_of(people, names=("condition",), n=16):
    variables = [Variable(name) for name in names]
    return make_pool(people, arms_of(people.study), variables, even_traits(people, variables, n, 0), Workers(1))


def test_every_arm_has_the_same_people_but_a_study_draws_each_arm_by_itself(tmp_path):
    pool = pool_of(population(tmp_path))
    assert len(pool.arms) == 2 and len({sequence.person for sequence in pool.sequences}) == 32
    fast, slow = (pool.as_table().query(f"condition == '{name}'") for name in ("fast", "slow"))
    assert list(fast.true_c) == list(slow.true_c)
    assert sorted((fast.true_c - 5) // (15 / 16)) == list(range(16))  # one in each sixteenth of the range
    accuracy = np.array([training_accuracy(sequence) for sequence in pool.sequences]).reshape(2, 16)
    assert accuracy[0].std() > 0 and list(accuracy[0]) == list(accuracy[1])
    first, second = pool.drawn(2000, np.random.default_rng(0)).reshape(2, -1)
    assert first.max() < 16 <= second.min() and np.mean(second - first == 16) == pytest.approx(1 / 16, abs=0.03)


def test_a_covariate_without_an_effect_has_none_in_the_pool(tmp_path):
    pool = pool_of(population(tmp_path), ["condition", "span"])
    accuracy = [training_accuracy(sequence) for sequence in pool.sequences]
    assert np.corrcoef(pool.table["span"], accuracy)[0, 1] == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_the_chances_are_those_of_the_noncentral_t(tmp_path, monkeypatch):
    """The measure is made up: it is normal, and 0.8 standard deviations higher in one condition."""
    monkeypatch.setattr(of_measures, "STUDIES", 1000)
    pool = pool_of(population(tmp_path), n=64)
    normal = stats.zscore(stats.norm.ppf((np.arange(64) + 0.5) / 64))
    values = dict(zip((each.participant for each in pool.sequences), [*normal, *normal + 0.8], strict=True))
    measure = Measure("made_up", "rt", "", lambda sequence: values[sequence.participant])
    (formula,) = parse_formulas("made_up ~ condition")
    analysis = of_measures.PlannedReport(Sought(formula, formula.terms[0]), measure, False)
    sizes = np.arange(4, 101, 4)
    found = pd.Series(analysis.chances(pool, sizes, 0.8, 0, Workers(1)).estimate, sizes)
    exact = pd.Series(stats.nct.sf(stats.t.ppf(0.975, sizes - 2), sizes - 2, 0.8 * np.sqrt(sizes / 4)), sizes)
    assert list(found[exact.between(0.7, 0.9)]) == pytest.approx(list(exact[exact.between(0.7, 0.9)]), abs=0.04)
    assert list(found[[4, 8]]) == [0, 0]  # a verdict needs five in each group


@pytest.mark.parametrize(
    ("conditions", "effect", "formula", "term"),
    [
        (TWO_GROUPS, "slow:c", "c ~ condition", "condition"),
        (TWO_GROUPS, "span:gamma", "gamma ~ condition + span", "span"),
        (TWO_GROUPS, "slow&span:c", "c ~ condition + span + condition:span", "condition:span"),
        (FACTORIAL, "high:w_square_size", "w ~ pace + load + pace:load", "load"),
        (FACTORIAL, "sh:c", "c ~ pace + load + pace:load", "pace:load"),
        (MIXED, "high&slow:c", "c ~ pace + load + pace:load", "pace:load"),
        (MIXED, "position[2]:c", "c ~ pace + load + factor(position) + pace:load", "position"),
    ],
    ids=lambda value: value[:14].strip(),
)
def test_the_formula_and_the_term_follow_from_the_effect(tmp_path, conditions, effect, formula, term):
    sought = sought_in(population(tmp_path, conditions, {effect: 1.1}), None, None)
    assert (sought.formula.as_typed, term_name(sought.term)) == (formula, term)


@pytest.mark.slow
def test_the_plan_fits_the_study_file_allows_for_exclusions_and_its_command_runs(tmp_path, monkeypatch, capsys):
    design = DESIGN.replace("blocks = 1, shuffles = 8", "blocks = 3, shuffles = 3, criterion = { blocks = 1 }")
    conditions = 'booths = ["a", "b"]\nexclude.missed_criterion = true' + TWO_GROUPS
    study = tiny_study(tmp_path, conditions, design=design)
    effects = {"slow:lapse": "+0.4"}
    formula = "blocks ~ condition + log(span)"
    result = catwarp.power(study, "gcm", effects=effects, formula=formula, n=64, lost=0.2, out=tmp_path / "p", jobs=1)
    (found,) = result.sample_size.itertuples()
    assert found.n_needed % 8 == 0 and found.power >= 0.8 and found.false_alarms < 0.1
    curve = result.tables["power"].set_index("n")["power"]
    assert curve[found.n_needed - 8] < 0.8 <= curve[found.n_needed] < found.power_twice_people
    usable = result.tables["pool"].groupby("condition")["excluded"].agg(lambda own: np.mean(own == ""))
    assert usable["slow"] < 0.9 and found.to_recruit == np.ceil(found.n_needed * np.mean(1 / usable) / 0.8)

    draft = (tmp_path / "p" / "preregistration.txt").read_text("utf-8")
    assert f"stop when {found.n_needed} participants" in draft and "does not reach the criterion" in draft
    catwarp.simulate_study(study, "gcm", effects=effects, seed=1, out=tmp_path / "rehearsal")
    (tmp_path / "rehearsal").rename(tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(shlex.split(draft.splitlines()[-1])[1:])
    assert stop.value.code == 0, capsys.readouterr()
    assert list(pd.read_csv(tmp_path / "results/report/anova.csv")["term"]) == ["condition", "log(span)"]


@pytest.mark.slow
def test_a_difference_between_the_designs_is_not_passed_off_as_the_effect(tmp_path):
    (tmp_path / "long.toml").write_text(DESIGN.replace("blocks = 1", "blocks = 4"))
    study = tiny_study(tmp_path, TWO_GROUPS.replace('"fast", design = "tiny', '"fast", design = "long'))
    with pytest.warns(CatwarpWarning, match="Even without the effect"):
        catwarp.power(study, "gcm", (), {"lapse": 0}, effects={"slow:c": 0.9}, n=32, largest=60, **ACCURACY)


def test_a_tiny_pool_gives_no_number(tmp_path):
    result = catwarp.power(tiny_study(tmp_path), "gcm", effects={"slow:c": 0.1}, n=4, largest=4, **ACCURACY)
    assert "too few runs to say" in result.answer and result.sample_size["n_needed"].isna().all()
    assert "The plan found no sample size" in result.html


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_a_choice_of_model_can_be_planned_for_a_study_file(tmp_path):
    study = tiny_study(tmp_path, 'booths = ["a", "b"]' + TWO_GROUPS)
    fixed = {"c": 5, "w": [0.5, 0.5], "gamma": 1, "gcm:bias": [0.9, 0.1], "prototype:bias": [0.1, 0.9], "lapse": 0}
    result = catwarp.power(study, "gcm", "prototype", fixed, n=40, lost=0.5, out=tmp_path / "p", jobs=1)
    (found,) = result.sample_size.itertuples()
    assert (found.design, found.n_needed % 8, found.to_recruit) == ("study", 0, 2 * found.n_needed)
    assert found.high == 8  # opposite biases leave no doubt, even in a small pool
    assert "--model gcm --model prototype --parameter c=5" in (tmp_path / "p" / "preregistration.txt").read_text()


@pytest.mark.parametrize("word", ["c ~ a * b", "c ~ `digit span`", "$(echo x)", "it's", 'say "so"', "50%!", "a\\b"])
def test_each_word_of_the_command_comes_through_a_shell_as_it_is(tmp_path, word):
    draft = Draft(load_study(tiny_study(tmp_path)), "my study.toml", 8, Recruiting(1, 0), [], [], ["report", word])
    line = draft.command_line.replace("catwarp", "printf '%s\\n'", 1)
    words = subprocess.run(["sh", "-c", line], capture_output=True, text=True, cwd=tmp_path).stdout.splitlines()
    assert words == ["report", "data", "--study", "my study.toml", word, "--out", "results/report"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what the plan is for"),
        ({"formula": ["c ~ condition", "accuracy ~ condition"]}, "A plan is for one formula"),
        ({"formula": "acuracy ~ condition"}, "Did you mean 'accuracy'"),
        ({"formula": "accuracy ~ iq"}, "make it a question"),
        ({"formula": "rt ~ condition"}, "no response time in training"),
        ({"formula": "accuracy ~ condition + span"}, "Say with --term"),
        ({"formula": "accuracy ~ condition + span", "term": "order"}, "Choose from: condition, span"),
        ({"effects": {"slow:c": 2}, "rivals": "prototype"}, "a rival or for an effect"),
        ({"effects": {"slow:c": 2}, "rule": "bic"}, "are for a --rival"),
        ({"effects": {"slow:c": 2}, "largest": 3}, "takes 4 people"),
        ({"effects": {"slow:c": 2}, "lost": 20}, "lost is 20"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(tmp_path, options, message):
    with pytest.raises(CatwarpError, match=message):
        catwarp.power(tiny_study(tmp_path), "gcm", jobs=1, **options)


def test_an_effect_needs_a_study():
    with pytest.raises(CatwarpError, match="need a study file"):
        catwarp.power("shj-1", "gcm", effects={"slow:c": 2})


@pytest.mark.slow
def test_a_pool_that_leaves_a_wide_interval_grows_unless_its_size_was_given(tmp_path, monkeypatch):
    monkeypatch.setattr("catwarp.analyses.plan.power.effect_power._in_each_arm", lambda *_: 16)
    monkeypatch.setattr("catwarp.analyses.plan.power.effect_power.MOST_TASKS", 128)
    asked = {"effects": {"slow:lapse": "+0.2"}, "largest": 100, **ACCURACY}
    given, grown = (catwarp.power(tiny_study(tmp_path), "gcm", n=n, **asked).tables["pool"] for n in (16, None))
    assert (len(given), len(grown)) == (32, 128)


@pytest.mark.slow
def test_a_factor_whose_levels_are_numbers_is_planned_as_a_factor(tmp_path):
    """The middle level lies far below the others, which no slope could find."""
    study = tiny_study(tmp_path, NUMBERS_AS_LEVELS.replace('"8"', '"6"'), 6)
    options = {"effects": {"4:lapse": "+0.8"}, "formula": "accuracy ~ load", "n": 32, "largest": 30, "jobs": 1}
    assert catwarp.power(study, "gcm", **options).sample_size["power"][0] >= 0.8
