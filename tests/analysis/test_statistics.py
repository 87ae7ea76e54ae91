"""Statistics against sums done by hand, and against a known truth."""

import numpy as np
import pytest
from scipy import stats

from catwarp.analysis.agreement import noise_ceiling
from catwarp.analysis.statistics import papers_z, williams_test


def test_the_tests_of_a_difference_between_correlations():
    assert papers_z(0.81, 0.65, 64) == pytest.approx(2.75, abs=0.005)  # as the paper prints
    # By hand: |R| = .62, so t = −.1·sqrt(102·1.1 / (2·1.02·.62 + .45²·.9³))
    assert williams_test(0.4, 0.5, 0.1, 103)[0] == pytest.approx(-0.8913, abs=1e-4)
    draws = np.random.default_rng(1).multivariate_normal(
        [0] * 3, [[1, 0.6, 0.6], [0.6, 1, 0.8], [0.6, 0.8, 1]], (2000, 64)
    )
    p = [williams_test(*np.corrcoef(each.T)[[0, 0, 1], [1, 2, 2]], 64)[1] for each in draws]
    assert np.mean(np.array(p) < 0.05) == pytest.approx(0.05, abs=0.015)


def test_the_noise_ceiling_is_what_the_truth_reaches():
    random = np.random.default_rng(2)
    truth, ceilings, reached = random.uniform(0.2, 0.8, 64), [], []
    for _ in range(40):
        b = 1.0 * (random.random((20, 64)) < truth)
        ceilings.append(noise_ceiling(np.stack([1 - b, b], axis=-1), random))
        reached.append(stats.pearsonr(b.mean(axis=0), truth)[0])
    assert np.mean(ceilings) == pytest.approx(np.mean(reached), abs=0.02)
