"""The rational model, against Anderson's example and against sums over every way of clustering the items."""

import math

import numpy as np
import pytest
from helpers import design_of, replayed
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import catwarp


def p_value_given(members, value, column, prior, width):
    """Anderson's (1991) equations as he writes them, with a₀ = λ₀ = 1."""
    n = len(members)
    if len(set(column)) <= 2:
        return (members.count(value) + prior) / (n + len(set(column)) * prior)
    mu_0, variance_0 = (min(column) + max(column)) / 2, (width * np.ptp(column)) ** 2
    mean = np.mean(members) if members else 0
    scatter = sum((member - mean) ** 2 for member in members)
    variance = (variance_0 + scatter + n / (n + 1) * (mu_0 - mean) ** 2) / (n + 1)
    return stats.t.pdf(value, n + 1, (mu_0 + n * mean) / (n + 1), math.sqrt(variance * (1 + 1 / (n + 1))))


def joint(clusters, x, points, labels, coupling=0.3, label_prior=1, value_prior=1, width=0.25):
    """(cluster, label): the chance of the cluster, the item and the label. Clusters list trials; the last is new."""
    table = []
    for members in [*clusters, []]:
        p = (coupling * len(members) or 1 - coupling) / (1 - coupling + coupling * sum(map(len, clusters)))
        for value, column in zip(x, np.transpose(points), strict=True):
            trained = [each for each, label in zip(column, labels, strict=True) if label]
            p *= p_value_given([column[member] for member in members], value, trained, value_prior, width)
        own = [labels[member] for member in members]
        table.append([p * (own.count(k) + label_prior) / (len(own) + 2 * label_prior) for k in (1, 2)])
    return np.array(table)


def with_member(clusters, place, trial):
    grown = [list(members) for members in [*clusters, []]]
    grown[place].append(trial)
    return [members for members in grown if members]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")  # the labels are random
@given(st.integers(0, 999), st.floats(0.05, 0.95), st.floats(0.05, 3), st.floats(0.05, 3), st.floats(0.05, 1))
def test_it_follows_andersons_equations_for_any_sequence(seed, coupling, label_prior, value_prior, width):
    random = np.random.default_rng(seed)
    points = np.column_stack([random.integers(0, 2, 12), random.normal(300, 50, 12).round(3)])
    labels = [1, *random.integers(0, 3, 11).tolist()]
    values = {"coupling": coupling, "label_prior": label_prior, "value_prior": value_prior, "width": width}
    clusters, expected = [], []
    for trial, (x, label) in enumerate(zip(points, labels, strict=True)):
        table = joint(clusters, x, points, labels, **values)
        expected.append(table[:, 0].sum() / table.sum())
        if label:
            clusters = with_member(clusters, table[:, label - 1].argmax(), trial)
    assert replayed("rational", values, points, labels)[:, 0] == pytest.approx(expected, abs=1e-9)


def test_it_finds_the_three_clusters_of_andersons_example():
    """Medin & Schaffer's first experiment, which Anderson (1991) follows item by item with a coupling of .5."""
    items = {(1, 1, 1, 1): "B", (1, 0, 1, 0): "B", (1, 0, 1, 1): "A", (0, 0, 0, 0): "A", (0, 1, 0, 1): "B"}
    design = design_of(items | {(0, 1, 0, 0): "A"}).changed(phases=[{"kind": "training", "order": "as listed"}])
    tallies = catwarp.simulate_participants(design, "rational", {"coupling": 0.5}, n=1).learned()["tallies"]
    size_and_labels = tallies[0, :4, :3].tolist()
    assert size_and_labels == [[3, 1, 2], [2, 2, 0], [1, 0, 1], [0, 0, 0]]


def test_particles_approach_the_exact_posterior_where_the_likeliest_cluster_does_not():
    points, labels = [(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)], [1, 1, 2, 1, 0]
    values = {"coupling": 0.5, "label_prior": 0.1, "value_prior": 0.5}
    ways = [([], 1.0)]
    for trial in range(4):
        ways = [
            (with_member(clusters, place, trial), weight * p)
            for clusters, weight in ways
            for place, p in enumerate(joint(clusters, points[trial], points, labels, **values)[:, labels[trial] - 1])
        ]
    assert len(ways) == 15  # the fourth Bell number
    exact = sum(weight * joint(clusters, (1, 1), points, labels, **values).sum(axis=0) for clusters, weight in ways)

    design = design_of({point: "AB"[label - 1] for point, label in zip(points[:4], labels, strict=False)})
    design = design.changed(phases=[{"kind": "training", "order": "as listed"}, {"kind": "test"}])
    filtered, likeliest = (
        catwarp.simulate_participants(design, "rational", values | {"particles": n}, n=300, seed=1).grids.p_A[2]
        for n in (100, 0)
    )
    assert filtered == pytest.approx(exact[0] / exact.sum(), abs=0.002)
    assert likeliest != pytest.approx(exact[0] / exact.sum(), abs=0.002)


def test_only_with_particles_is_it_a_random_learner():
    trials = catwarp.simulate_participants("shj-1", "rational", n=1, seed=1).trials.head(24)
    fixed = {"coupling": 0.3, "label_prior": 1, "value_prior": 1, "width": 0.25}
    assert catwarp.fit(trials, "rational", fixed).fits.error.tolist() == [""]
    assert catwarp.check_model(catwarp.load_model("rational", {"particles": 5})).passed.all()
    assert catwarp.fit(trials, "rational", fixed | {"particles": 5, "gamma": 1}).fits.mc_error[0] > 0
    with pytest.raises(catwarp.CatwarpError, match="cannot be fitted"):
        catwarp.fit(trials, "rational", bounds={"particles": (0, 5)})
