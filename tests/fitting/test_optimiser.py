"""The search for the best fit."""

import numpy as np
import pytest

from catwarp.fitting.optimiser import minimise


def test_searches_that_end_on_different_peaks_do_not_count_as_converged():
    bowl = minimise(lambda x: 100 * np.sum((x - [0.3, 1.5]) ** 2), 2, seed=0)
    assert (*bowl.x, bowl.loss, bowl.converged) == pytest.approx((0.3, 1, 25, True), abs=0.01)

    def noise(x):
        return 1e6 * np.random.default_rng(x.view(np.uint64)).random()

    assert not minimise(noise, 2, seed=0).converged
