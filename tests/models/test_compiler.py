"""Compiled learners against the same code in plain Python, and what a user is told of a mistake in one."""

import math
import os
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from helpers import design_of, tosses
from hypothesis import given
from hypothesis import strategies as st

import catwarp
from catwarp.models.compiler import elementary
from catwarp.models.compiler.machine_code import processor as processor_here
from catwarp.models.engine import runs
from catwarp.models.learners import BUNDLED

pytestmark = pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")

TEMPLATE = """\
import math
import numpy as np
from catwarp import Learner, draw, parameter

class Mine(Learner):
    compiled = True
    memory = ("table", "counts")
    a = parameter(0.5, allowed=(0, 1))

    def start(self):
        self.table = np.arange(12.0).reshape(3, 4)
        self.counts = np.zeros(4, np.int64)

    def evidence(self, item):
        self.output[0] = 1.0
        self.output[1] = 1 + abs(self.work(item, int(self.a * 4) % 4))
        return self.output

    def learn(self, item, category):
        self.counts[item] += 1

    def twice(self, x, times=2):
        return times * x

    def work(self, item, k):
{body}
"""
FIRST_LINE = TEMPLATE.count("\n")
# In each, `item` is the same in all lanes of a replay, while `k` and `self.a` are not.
BODIES = {
    "branches": """
        if self.a < 0.3:
            self.table[0, item] += 1
            x = 2
        elif self.a < 0.6 and item > 1 or k == 3:
            self.table[1, k] *= 0.5
            x = self.a
        else:
            x = -1.5 if not item else self.table[1, 0]
        return x + self.table[0].sum() + sum(self.table[:, k])
    """,
    "jumps": """
        total = 0
        for row in range(3):
            for column in range(3, -1, -1):
                if column == k:
                    continue
                if self.table[row, column] > 9 * self.a + item:
                    break
                self.table[row, column] += 0.25
                total += column
                if total > 4 + 3 * k:
                    return total + row / 10
        return self.twice(total, times=3) + column
    """,
    "loops of unequal length": """
        x, steps = self.a + item, 0
        while x < 30:
            x, steps = x * 1.7 + 0.1, steps + 1
            self.counts[steps % 4] += 1
        for place, value in enumerate(self.table[2, :k]):
            x += place * value
        for place in range(k, 7, 2):
            x -= self.counts[-1 - place // 2] / 50
        return self.twice(x) + steps
    """,
    "views and pairs": """
        row = self.table[k % 3]
        row[1:3] = self.a
        best = -1, 0.0
        for place in range(len(row)):
            if row[place] > best[1]:
                best = place, row[place]
        return best[0] + best[1] + self.table[:, 1].sum() + (k - 9) // 2 + (k - 9) % 4 + self.table.shape[1]
    """,
    "arithmetic": """
        x = self.a + item / 7
        powers = x**2.5 + (x - 3) ** 3 + (-2.0) ** float(k) + 0.0**self.a + math.sqrt(x) + 2**-x
        return powers + math.log1p(x) + math.expm1(-x) + np.log(1 + x) * math.exp(x) + max(x, 0.4, k) - min(x, k)
    """,
}


def model_file(folder, body, compiled=True):
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), " " * 8)
    path = folder / f"mine_{compiled}.py"
    path.write_text(TEMPLATE.format(body=body).replace("compiled = True", f"compiled = {compiled}"))
    return path


@pytest.fixture(scope="module")
def data():
    design = design_of({(0,): "A", (1,): "B", (2,): "A", (3,): "B"})
    design = design.changed(phases=[{"kind": "training", "blocks": 5, "model_answers": "sampled"}])
    return catwarp.read_data(catwarp.simulate_participants(design, "gcm", {"c": 1}, n=1, seed=1).trials)


@pytest.fixture
def without_numba(monkeypatch):
    monkeypatch.setattr(runs, "compiled_by_numba", lambda loop, model, refusal: pytest.fail(f"{refusal.line}"))


POINTS = pd.DataFrame({"a": np.random.default_rng(1).random(45)})


@pytest.mark.parametrize("case", BODIES)
def test_each_lane_does_what_python_does(tmp_path, data, without_numba, case):
    compiled, plain = (catwarp.load_model(model_file(tmp_path, BODIES[case], each)) for each in (True, False))
    found, expected = (catwarp.log_likelihood(data, each, POINTS).to_numpy() for each in (compiled, plain))
    assert found == pytest.approx(expected, rel=1e-12) and len(np.unique(expected)) > 3
    found, expected = (
        catwarp.simulate_participants(data.designs["case"], each, n=20, seed=1).trials.p_B for each in (compiled, plain)
    )
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_learner_gives_the_same_in_plain_python(name):
    design = catwarp.load_design("inverse-base-rate" if name == "exit" else "medin-schaffer-5-4")
    design = design.changed(phases=[{"kind": "training", "blocks": 2, "model_answers": "sampled"}, {"kind": "test"}])
    with np.errstate(all="ignore"):
        expected = catwarp.simulate_participants(
            design, type("Plain", (BUNDLED[name],), {"compiled": False}), n=3, seed=1
        )
    found = catwarp.simulate_participants(design, name, n=3, seed=1)
    chances = [each.trials.filter(regex="^p_").to_numpy() for each in (found, expected)]
    assert chances[0] == pytest.approx(chances[1], abs=1e-9)


@pytest.mark.slow
def test_what_only_numba_knows_still_runs(tmp_path, data):
    body = "return self.twice(math.erf(self.a)) + np.argmax(self.counts) + self.table[k % 3].mean()"
    found, expected = (catwarp.log_likelihood(data, model_file(tmp_path, body, each), POINTS) for each in (True, False))
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-12)


@pytest.mark.slow
def test_a_class_whose_file_has_changed_runs_as_it_was_loaded(tmp_path, data):
    learner = catwarp.load_model(model_file(tmp_path, "return 2")).learner
    model_file(tmp_path, "return 88")
    assert catwarp.predict(data, learner).p_B.tolist() == pytest.approx([0.75] * 20)


@pytest.mark.slow
def test_a_view_of_another_array_sees_its_changes(tmp_path, data):
    path = model_file(tmp_path, "return self.first[0]")
    path.write_text(path.read_text().replace("np.int64)", "np.int64); self.first = self.counts[:1]"))
    seen = (data.trials["item"] == data.designs["case"].items[0].name).cumsum().shift(fill_value=0)
    assert catwarp.predict(data, path).p_B.tolist() == pytest.approx(((1 + seen) / (2 + seen)).tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "remedy"),
    [
        ("return self.tabel[0, 0]", "Did you mean 'table'"),
        ("return np.zeros(3)[0]", "Make it in `start`"),
        ("return (self.table * 2)[0, 0]", "single numbers"),
        ("self.a = 3\nreturn 1", "only what is in an array"),
        ("return maths.exp(1)", "Nothing is called maths"),
        ("return self.counts[self.a]", "whole number"),
        ("return self.counts[0, 1]", "fewer axes"),
        ("return self.counts[item + 1]", "IndexError: an index is out of bounds for counts"),
        ("return self.twice(1, 2, 3)", "too many positional arguments"),
        ("return 1 + self.learn(item, 0)", "returns nothing"),
        ("self.counts[0] += self.a\nreturn 1", "would lose this fraction"),
        ("return {1: 2}[item]", "cannot be compiled"),
    ],
)
def test_a_mistake_gets_a_short_message_with_its_line(tmp_path, data, body, remedy):
    with pytest.raises(catwarp.CatwarpError, match=remedy) as raised:
        catwarp.predict(data, model_file(tmp_path, body))
    message = str(raised.value).replace(str(tmp_path), "")
    assert f"mine_True.py, line {FIRST_LINE}" in message and "\n" not in message and len(message) < 500


def changed(folder, compiled, body, **additions):
    """With a line added to the end of some methods, or else to the class."""
    path = model_file(folder, body, compiled)
    text = path.read_text().replace("np.int64)", f"np.int64); {additions.pop('start', 'pass')}")
    path.write_text(
        text.replace("    def twice", textwrap.indent("\n".join(additions.values()), "    ") + "\n\n    def twice")
    )
    return path


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("body", "additions"),
    [
        (
            "return self.kept[0]",
            {"start": "self.kept[0] = self.a", "prepare": "def prepare(self): self.kept = np.ones(1)"},
        ),
        ("return self.same", {"property": "@property\ndef same(self): return self.a"}),
        ("return self.a if self.cap is None else 0", {"start": "self.cap = None"}),
        ("return self.a * (int((k + 5.0) ** 2.0) ** 0.5 == k + 5 and int(2.0 ** float(k + 3)) == 8 << k)", {}),
    ],
)
def test_roundabout_ways_to_a_parameter_give_each_point_its_own(tmp_path, compiled, body, additions):
    found = catwarp.log_likelihood(tosses(("p", "one", 1, 0)), changed(tmp_path, compiled, body, **additions), POINTS)
    assert found.p.tolist() == pytest.approx(list(-np.log(2 + POINTS.a)))


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    "body", ["return math.log(math.exp(-1000 * self.a))", "return self.counts[int(math.exp(2000 * self.a**8)) * 0]"]
)
def test_a_point_that_is_past_the_range_of_numbers_spoils_no_other(tmp_path, compiled, body):
    points = pd.DataFrame({"a": [0.001, 0.9, 0.002]})
    found = catwarp.log_likelihood(tosses(("p", "one", 1, 0)), model_file(tmp_path, body, compiled), points).p
    assert np.isfinite(found).tolist() == [True, False, True]


@pytest.mark.slow
def test_a_cached_property_is_refused_and_a_latent_view_follows_its_array(tmp_path, data):
    cached = "@__import__('functools').cached_property\ndef same(self): return self.a"
    with pytest.raises(catwarp.CatwarpError, match="cached property"):
        catwarp.predict(data, changed(tmp_path, True, "return self.same", property=cached))
    path = changed(
        tmp_path, True, "return 1", start="self.seen = self.counts[:]", latent="seen = __import__('catwarp').latent()"
    )
    assert catwarp.predict(data, path, latents=True).seen.tolist() == list(np.arange(20) / 4)


def test_a_start_that_reads_distances_but_no_parameter_serves_all_points(data):
    starts = []

    class Counted(BUNDLED["prototype"]):
        def start(self):
            super().start()
            starts.append(self.gap.shape)

    catwarp.log_likelihood(data, Counted, pd.DataFrame({"c": np.linspace(1, 9, 100)}))
    assert 0 < len(starts) < 10


def test_a_subclass_of_a_bundled_learner_has_its_indices_checked():
    class TooFew(BUNDLED["alcove"]):
        def start(self):
            super().start()
            self.attention = np.ones(2)

    with pytest.raises(catwarp.CatwarpError, match="out of bounds for attention"):
        catwarp.simulate_participants("shj-1", TooFew, n=1)


@given(st.floats(-708, 709))
def test_exp_has_15_digits(x):
    assert elementary.exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)
    assert elementary.expm1(x / 700) == pytest.approx(math.expm1(x / 700), rel=2e-15, abs=0)


@given(st.floats(5e-324, 1e308))
def test_log_has_15_digits(x):
    assert elementary.power(x, 0.3) == pytest.approx(x**0.3, rel=1e-13, abs=0)
    assert elementary.log(x) == pytest.approx(math.log(x), rel=1e-15, abs=0)
    assert elementary.log1p(x) == pytest.approx(math.log1p(x), rel=1e-15, abs=0)


@pytest.mark.slow
def test_compiled_exp_log_and_powers_end_where_numpys_do():
    class Ends(catwarp.Learner):
        compiled = True
        memory = ("found",)

        def start(self):
            self.x = np.array(numbers)
            self.found = np.zeros((2 + len(numbers), len(numbers)))

        def evidence(self, item):
            return self.output

        def learn(self, item, category):
            for place, x in enumerate(self.x):
                self.found[0, place], self.found[1, place] = math.exp(x), math.log(x)
                for other, y in enumerate(self.x):
                    self.found[2 + other, place] = x**y

    numbers = [np.nan, -np.inf, -800, -2, -1, -0.5, 0, 1e-320, 1, 3, 800, np.inf]
    with np.errstate(all="ignore"):
        expected = np.vstack([np.exp(numbers), np.log(numbers), np.power(numbers, np.c_[numbers])])
    found = catwarp.simulate_participants("shj-1", Ends, n=1, seed=1).learned()["found"]
    assert found == pytest.approx(expected, rel=1e-12, abs=1e-300, nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["generic", "haswell"])
def test_other_processors_give_the_same(tmp_path, processor):
    if processor == "haswell" and "+avx2" not in processor_here()[1]:
        pytest.skip("This processor cannot run code for AVX2")
    program = """if True:
        import catwarp
        for model in "alcove", "sustain", "gcm-gibbs":
            trials = catwarp.simulate_participants("shj-2", model, n=20, seed=1).trials
            print(*trials.p_B[::50], *catwarp.predict(trials, model).p_B[::50])
    """
    printed = [
        subprocess.run([sys.executable, "-c", program], env=os.environ | own, capture_output=True, check=True).stdout
        for own in ({}, {"NUMBA_CPU_NAME": processor, "NUMBA_CACHE_DIR": str(tmp_path)})
    ]
    here, there = (np.array(each.split(), float) for each in printed)
    assert len(here) > 300 and there == pytest.approx(here, abs=1e-9)
