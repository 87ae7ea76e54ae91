"""Keyed random numbers."""

from collections import Counter

import numpy as np
from scipy import stats

from catwarp.design.randomness import philox, shuffled


def test_philox_gives_its_authors_known_answers():
    assert philox(0, (0, 0, 0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)
    assert philox(-1, (2**32 - 1,) * 4) == (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)


def test_every_order_is_equally_likely():
    orders = shuffled(np.arange(4), 1, 3, 0, np.arange(24_000), np.zeros(24_000, np.int64))
    counts = Counter(map(tuple, orders))
    assert len(counts) == 24
    assert stats.chisquare(list(counts.values())).pvalue > 0.001
