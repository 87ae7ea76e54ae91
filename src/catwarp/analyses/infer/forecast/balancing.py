"""Weights that take the luck out of a pool's responses.

A pool's people happen to do a little better or worse than their true values predict. That can be measured: the ratio of
someone's likelihood at other values to that at their true ones is 1 on average. So the pool is weighted until its mean
ratios are exactly 1, for a small step either way in each parameter. This is the method of control variates.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from catwarp.analyses.infer.people import Participant
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace
from catwarp.estimation.trial_likelihood import TrialLikelihood, scored_trials
from catwarp.models.model import Model

STEP = 0.01  # as a share of the way between a parameter's bounds
PEOPLE_FOR_A_RATIO = 4  # with fewer, the weights would add more noise than they take out


def likelihood_ratios(space: ParameterSpace, participant: Participant, truths: Mapping[str, Model]) -> dict[str, float]:
    """One person's ratios, minus 1. `truths` has the model that answered in each of their conditions."""
    ratios: dict[str, float] = {}
    for sequence in participant.sequences:
        model = truths[sequence.condition]
        scored = scored_trials(sequence, participant.phase)
        if model.is_random or sequence.gave_best_answer[scored].any():  # the responses' true chances are not known
            continue
        likelihood = TrialLikelihood(model, [sequence], [scored])
        for axis in (axis for axis in space.axes if axis.condition == sequence.condition):
            values = _with_steps(axis, np.asarray(model.all_values(sequence.design)[axis.name], float))
            true, *stepped = likelihood.log_at({sequence.condition: {axis.name: values}}, np.zeros(len(values), int))
            ratios |= {f"{axis.columns[0]} {step}": np.expm1(own - true) for step, own in enumerate(stepped)}
    return ratios


def _with_steps(axis: FreeParameter, value: np.ndarray) -> np.ndarray:
    if axis.parts:
        return np.vstack([value, (1 - STEP) * value / value.sum() + STEP * np.eye(len(value))])
    places = axis.position(value.clip(*axis.bounds)) + np.array([[-STEP], [STEP]])
    return np.append(value, axis.values(places.clip(0, 1)))


class Balance:
    def __init__(self, ratios: Sequence[Mapping[str, float]]) -> None:
        table = pd.DataFrame(ratios, range(len(ratios))).fillna(0).to_numpy(float)
        self.ratios = table if PEOPLE_FOR_A_RATIO * table.shape[1] <= len(table) else table[:, :0]
        self.centred = self.ratios - self.ratios.mean(axis=0)

    @property
    def weights(self) -> np.ndarray:
        """The weights nearest to 1 under which each ratio has its true mean. None is negative."""
        offsets, *_ = np.linalg.lstsq(self.centred.T, -self.ratios.sum(axis=0), rcond=1e-7)
        return np.maximum(1 + offsets, 0)

    def left_over(self, values: np.ndarray) -> np.ndarray:
        """The part of each person's value that the weights cannot even out."""
        return values - self.centred @ np.linalg.lstsq(self.centred, values, rcond=1e-7)[0]
