"""How often `infer` names a model, among the simulated people of any one model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analyses.infer.forecast.of_models import STUDIES, banks_of, chances_of_naming
from catwarp.analyses.infer.setting_up import populations_of, question_of
from catwarp.analyses.plan.power.rivals import Follower
from catwarp.analyses.plan.power.sample_size import RESAMPLED_POOLS, Chances
from catwarp.computing.workers import Workers
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.estimation.trial_likelihood import scored_by_all

FEWEST = 5  # people. With fewer, no model can be named
STEP = 1.25  # from one size that is tried to the next
NEARLY_CERTAIN = 0.99


def chances_by_inference(
    pool: Sequence[Follower], free_models: Sequence[FreeParameters], largest: int, options: FitOptions, workers: Workers
) -> Chances:
    """How often the first model is named, at each size from 1."""
    sequences = scored_by_all(
        [each for person in pool for each in person.sequences], [free.model for free in free_models]
    )
    question = question_of([], sequences, pd.DataFrame(index=range(len(sequences))), options.phase)
    random = np.random.default_rng(options.seed)
    people = [question.participants[place] for place in random.permutation(len(question.participants))]
    workers = replace(workers, output=None)  # a pool's points are made faster than they are saved
    banks = banks_of(populations_of(question, free_models, None, None), people, options.seed, workers)
    n_steps = np.log(max(largest / FEWEST, 1)) / np.log(STEP)
    tried = np.unique(np.rint(FEWEST * STEP ** np.arange(n_steps + 1)).astype(int))
    sizes = np.arange(largest) + 1
    estimate = np.interp(sizes, tried, chances_of_naming(banks, tried, options.seed), left=0)
    # A study's verdict rests on a sum over its people. Another pool would shift that by √(size / pool) of its spread.
    shifts = special.ndtri((np.arange(RESAMPLED_POOLS) + 0.5) / RESAMPLED_POOLS)[:, None] * np.sqrt(sizes / len(people))
    probits = special.ndtri(estimate.clip(0.5 / STUDIES, 1 - 0.5 / STUDIES))
    # Near certainty, so many studies cannot show how the evidence goes on growing with √size.
    growing = np.maximum.accumulate(probits / np.sqrt(sizes)) * np.sqrt(sizes)
    probits = np.where(estimate > NEARLY_CERTAIN, growing, probits)
    return Chances(estimate, special.ndtr(probits + shifts) * (estimate > 0))
