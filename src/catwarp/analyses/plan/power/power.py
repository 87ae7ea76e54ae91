"""Power: how many participants it takes to choose the right model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.plan.population import SimulatedPopulation, fitted_pool
from catwarp.analyses.plan.power.fitted_in_a_study import fitted_in_a_study
from catwarp.analyses.plan.power.pool import people_in_a_round
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.analyses.plan.power.sample_size import (
    Chances,
    PowerTarget,
    SampleSize,
    chance_of_choosing,
    in_whole_rounds,
    sample_size,
    why_not_enough,
)
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.computing.workers import Workers
from catwarp.design.design import Design
from catwarp.errors import warn
from catwarp.estimation.fits import cautions
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.files.tables.named import NamedTable
from catwarp.models.description import ModelDescription, describe
from catwarp.models.units import in_designs


class PlannedStudy(NamedTuple):
    design: Design
    populations: list[SimulatedPopulation]  # of each model
    options: FitOptions
    of_study: Sequence[StudyPopulation] = ()  # the same, if a study file is planned. `design` is then its first

    @property
    def name(self) -> str:
        return self.of_study[0].study.name if self.of_study else self.design.name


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
        design, populations, options, of_study = study
        if of_study:
            pool, for_each_usable = fitted_in_a_study(of_study, free_models, n, options, workers)
            recruiting = Recruiting(for_each_usable, lost)
        else:
            pool = fitted_pool(design, populations, free_models, n, options, workers)
        step = people_in_a_round(of_study[0].study) if of_study else 1
        chances = _chances_by_truth(pool, names, target, options.seed, step)
        size = sample_size(chances[sought], {rival: chances[rival] for rival in rivals}, target, n)
        if reason := why_not_enough(size, target, n):
            found_cautions += warn([f"{study.name}: {reason}"])
        pools.append(pool)
        curves += [_curve(study.name, truth, chances[truth]) for truth in names]
        sizes[study.name] = size
    fits = pd.concat(pools, ignore_index=True)
    found_cautions += warn(cautions.of_the_likelihood(fits))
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
        notes_on_searches=cautions.unconverged(fits),
        cautions=found_cautions,
    )


def _chances_by_truth(
    pool: pd.DataFrame, names: list[str], target: PowerTarget, seed: int, step: int
) -> dict[str, Chances]:
    """The size of a study must be a multiple of `step`."""
    criterion = "bic" if target.rule == "bic" else "aic"
    scores = pool.pivot(index=["source", "participant"], columns="model", values=criterion)
    sizes = np.arange(step, target.largest + 1, step)
    found = {}
    for truth in names:
        estimate, resampled = chance_of_choosing(scores.loc[truth, names].to_numpy(), target, seed)
        found[truth] = in_whole_rounds(Chances(estimate[sizes - 1], resampled[:, sizes - 1]), sizes, target.largest)
    return found


def _curve(name: str, truth: str, chances: Chances) -> pd.DataFrame:
    columns = {
        "design": name,
        "true_model": truth,
        "n": np.arange(len(chances.estimate)) + 1,
        "chosen": chances.estimate,
        "monte_carlo_error": chances.resampled.std(axis=0),
    }
    return pd.DataFrame(columns)
