"""Power: how many participants it takes to choose the right model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analyses.plan.power.of_models import chances_by_inference
from catwarp.analyses.plan.power.pool import people_in_a_round
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.analyses.plan.power.rivals import PlannedStudy, fitted, followers
from catwarp.analyses.plan.power.sample_size import (
    Chances,
    PowerTarget,
    SampleSize,
    chance_of_choosing,
    in_whole_rounds,
    sample_size,
    why_not_enough,
)
from catwarp.computing.workers import Workers
from catwarp.errors import warn
from catwarp.estimation.fits import cautions
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.files.tables.named import NamedTable
from catwarp.models.description import ModelDescription, describe
from catwarp.models.units import in_designs

MOST_OF_A_RIVAL = 100  # people for the rule of `infer`. Its false alarms are rare, and need fewer than power does


@dataclass(frozen=True)
class PowerAnalysis:
    model: str  # the one that is sought
    rivals: list[str]
    target: PowerTarget
    n: int
    studies: list[PlannedStudy]
    recruiting: Recruiting | None  # for a study file
    populations: dict[str, list[ModelDescription]]  # by design, with the ranges of the true values
    models: list[ModelDescription]  # as they were fitted
    fits: pd.DataFrame
    sizes: dict[str, SampleSize]  # by design
    options: dict[str, FitOptions]  # by design
    curves: pd.DataFrame
    notes_on_searches: list[str]
    cautions: list[str]

    @property
    def sample_sizes(self) -> pd.DataFrame:
        rows = [
            {"design": name, "phase_fitted": self.options[name].phase} | size.as_row()
            for name, size in self.sizes.items()
        ]
        table = pd.DataFrame(rows)
        if self.recruiting:
            table["to_recruit"] = table["n_needed"].map(self.recruiting.to_get).astype("Int64")
        return table.astype({"n_needed": "Int64", "low": "Int64", "high": "Int64"})

    def tables(self) -> Iterator[NamedTable]:
        yield "fits", self.fits
        yield "sample_size", self.sample_sizes
        yield "power", self.curves


def run_power_analysis(
    studies: Sequence[PlannedStudy],
    free_models: Sequence[FreeParameters],
    target: PowerTarget,
    n: int,
    workers: Workers,
    lost: float = 0,
) -> PowerAnalysis:
    """Find each study's sample size. The first model is the one that is sought, and the others are its rivals."""
    names = [free.model.name for free in free_models]
    sought, *rivals = names
    stimuli = in_designs(study.design for study in studies)
    found_cautions = warn(cautions.before_fitting(free_models, stimuli))
    pools, curves = [], []
    sizes = {}
    recruiting = None
    for study in studies:
        counts = [n] + [n if target.rule != "infer" else min(n, MOST_OF_A_RIVAL)] * len(rivals)
        people, for_each_usable = followers(study, counts, workers)
        recruiting = Recruiting(for_each_usable, lost) if study.of_study else None
        if target.rule == "infer":
            by_truth = [
                chances_by_inference(own, free_models, target.largest, study.options, workers) for own in people
            ]
        else:
            pools.append(fitted(study, people, free_models, workers))
            by_truth = _chances_by_fits(pools[-1], names, target, study.options.seed)
        step = people_in_a_round(study.of_study[0].study) if study.of_study else 1
        chances = {truth: _in_steps(own, step) for truth, own in zip(names, by_truth, strict=True)}
        size = sample_size(chances[sought], {rival: chances[rival] for rival in rivals}, target, n)
        if reason := why_not_enough(size, target, n):
            found_cautions += warn([f"{study.name}: {reason}"])
        curves += [_curve(study.name, truth, chances[truth]) for truth in names]
        sizes[study.name] = size
    fits = pd.concat(pools, ignore_index=True) if pools else pd.DataFrame()
    found_cautions += warn(cautions.of_the_likelihood(fits) if pools else [])
    return PowerAnalysis(
        model=sought,
        rivals=rivals,
        target=target,
        n=n,
        studies=list(studies),
        recruiting=recruiting,
        populations={
            study.name: [describe(each.model, each.bounds, [study.design]) for each in study.populations]
            for study in studies
        },
        models=[describe(free.model, free.bounds, [study.design for study in studies]) for free in free_models],
        fits=fits,
        sizes=sizes,
        options={study.name: study.options for study in studies},
        curves=pd.concat(curves, ignore_index=True),
        notes_on_searches=cautions.unconverged(fits) if pools else [],
        cautions=found_cautions,
    )


def _chances_by_fits(fits: pd.DataFrame, names: list[str], target: PowerTarget, seed: int) -> list[Chances]:
    criterion = "bic" if target.rule == "bic" else "aic"
    scores = fits.pivot(index=["source", "participant"], columns="model", values=criterion)
    return [chance_of_choosing(scores.loc[truth, names].to_numpy(), target, seed) for truth in names]


def _in_steps(chances: Chances, step: int) -> Chances:
    """The size of a study must be a multiple of `step`."""
    estimate, resampled = chances
    sizes = np.arange(step, len(estimate) + 1, step)
    return in_whole_rounds(Chances(estimate[sizes - 1], resampled[:, sizes - 1]), sizes, len(estimate))


def _curve(name: str, truth: str, chances: Chances) -> pd.DataFrame:
    columns = {
        "design": name,
        "true_model": truth,
        "n": np.arange(len(chances.estimate)) + 1,
        "chosen": chances.estimate,
        "monte_carlo_error": chances.resampled.std(axis=0),
    }
    return pd.DataFrame(columns)
