"""`catwarp power`: how many participants it takes to find an effect, or to choose the right model."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from catwarp.analyses.infer.setting_up import free_in_inference
from catwarp.analyses.plan.population import choose_populations, common_phase, phase_to_fit
from catwarp.analyses.plan.power.answer import power_answer
from catwarp.analyses.plan.power.effect_answer import effect_answer
from catwarp.analyses.plan.power.effect_page import effect_page
from catwarp.analyses.plan.power.effect_power import Request, plan_for_an_effect
from catwarp.analyses.plan.power.page import power_page
from catwarp.analyses.plan.power.planned_analysis import Fitting
from catwarp.analyses.plan.power.pool import people_in_a_round
from catwarp.analyses.plan.power.power import run_power_analysis
from catwarp.analyses.plan.power.rivals import PlannedStudy
from catwarp.analyses.plan.power.sample_size import PowerTarget, Rule
from catwarp.analyses.plan.power.sought import sought_in
from catwarp.analyses.plan.study_population import population_of, study_population
from catwarp.arguments import with_shared_arguments
from catwarp.computing.workers import Workers
from catwarp.design.design import Design, require_items
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.randomness import checked_seed
from catwarp.design.study.study_file import Study, is_study_file, load_study
from catwarp.errors import CatwarpError, check_range
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters, choose_free_parameters, in_unit_of
from catwarp.files.disk import PathLike
from catwarp.files.settings import as_list
from catwarp.models.loading import ModelLike, Models, load_models, settings_by_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName
from catwarp.models.units import in_designs
from catwarp.pages.result import Report, report_output, save

LARGEST, LARGEST_WITH_A_RIVAL = 500, 100
POOL_FOR_INFER, POOL_TO_FIT = 600, 100  # with a rival


class PowerResult(Report):
    """The Report of `power`.

    Attributes:
        sample_size: For each analysis or design, the number of participants that is needed, with a verdict.
    """

    @property
    def sample_size(self) -> pd.DataFrame:
        return self.tables["sample_size"]


@with_shared_arguments
def power(
    designs: DesignLike | Sequence[DesignLike],
    model: ModelLike,
    rivals: Models = (),
    parameters: ByName | None = None,
    *,
    effects: ByName | None = None,
    formula: str | None = None,
    term: str | None = None,
    pilot: PathLike | None = None,
    lost: float = 0,
    free: Sequence[str] = (),
    bounds: ByName | None = None,
    same_responding: bool = True,
    vary: ByName | None = None,
    n: int | None = None,
    largest: int | None = None,
    rule: Rule = "infer",
    target: float = 0.8,
    false_alarms: float = 0.05,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> PowerResult:
    """Find how many participants it takes to find an effect, or to choose a model when it is true and a rival is not.

    Args:
        designs: A study file. To choose between models, it can also be a design, or several to compare.
        model: The model that people follow, or that is sought, by its name or its file.
        rivals: A model to tell it from. In Python, give a list for several.
        formula: The planned analysis, such as "c ~ condition" for `infer` or "accuracy ~ condition" for `report`.
            Without it, that is the effect's parameter against the study's factors.
        term: The term of the formula that is to be found. Without it, it follows from the first effect.
        lost: For a study, the share of real people whom you expect to lose, besides those that its rules exclude among
            the simulated ones.
        n: The pool from which studies are drawn: how many people to simulate in each group, or with a rival, of each
            model. Without it, the analysis chooses, or with a rival it is 600, or 100 for a --rule of fits.
        largest: The largest sample size to try. Without it, that is 500, or with a rival 100.
        rule: With a rival, how a study decides: as "infer" does; or from fits, by summed "aic", by summed "bic", or
            by the "majority" of its people.
        target: The power that is wanted.
        false_alarms: The highest chance of choosing the model that is allowed when a rival is true.

    Returns:
        A Report with the tables `sample_size`, which has `n_needed`, and `power`. It also has `pool`, or with a rule
        of fits, `fits`.

    Example:
        >>> fixed = {"c": 10, "bias": [0.5, 0.5], "shared_rate": 0.01, "exemplar_rate": 0.1, "combination": 0.5}
        >>> result = catwarp.power("aha-goldstone-1", "gcm-isw", "gcm-nw", fixed, n=40, largest=30)
        >>> list(result.sample_size["verdict"])
        ['enough']
    """
    given, rivals, seed = as_list(designs), as_list(rivals), checked_seed(seed)
    study_file = _study_file_in(given)
    study = load_study(study_file) if study_file else None
    check_range("lost", lost, 0, 0.95)
    if n is not None:
        check_range("n", n, 2, 10_000)
    usual_largest = LARGEST_WITH_A_RIVAL if rivals else LARGEST
    power_target = PowerTarget(rule, target, false_alarms, usual_largest if largest is None else largest)
    if study is None and (lost or not rivals):
        raise CatwarpError(
            "An effect and --lost need a study file, which has the conditions. Write one with `catwarp study new`. For"
            " a design alone, give at least one rival."
        )
    if study and power_target.largest < (step := people_in_a_round(study)):
        raise CatwarpError(f"One round of this study's cells and booths takes {step} people. Raise --largest.")
    if rivals and (effects or formula or term or pilot):
        raise CatwarpError(
            "A plan is for a rival or for an effect. With --rival, leave out --effect, --formula, --term and --pilot."
        )
    if not rivals and (rule, false_alarms) != ("infer", 0.05):
        raise CatwarpError("--rule and --false-alarms are for a --rival. An effect is tested as its analysis tests it.")
    loaded = [each.for_one_person() for each in load_models([model, *rivals], parameters)]
    names = [_as_typed(*each) for each in zip([model, *rivals], loaded, strict=True)]
    fitting = Fitting(
        names, dict(parameters or {}), as_list(free), dict(bounds or {}), same_responding, effort, [model, *rivals]
    )

    with report_output(out, "power", pilot) as output:
        workers = Workers(jobs, scheduler, output)
        if study and not rivals:
            population = study_population(study, loaded[0], vary, effects, pilot)
            request = Request(sought_in(population, formula, term), fitting, power_target, n, lost, seed)
            plan = plan_for_an_effect(population, request, workers)
            result = PowerResult(plan.tables(), effect_answer(plan), partial(effect_page, plan, Path(study_file).name))
        else:
            loaded_designs = study.designs if study else _distinct_designs(given)
            if rule == "infer":
                name, free_models = "infer", free_in_inference(loaded, [], free, bounds, same_responding)
            else:
                name, free_models = "fit", choose_free_parameters(loaded, free, bounds, same_responding=same_responding)
            free_models = in_unit_of(in_designs(loaded_designs), free_models)
            studies = _to_compare(study, loaded_designs, free_models, vary, seed, effort)
            n = n or (POOL_FOR_INFER if rule == "infer" else POOL_TO_FIT)
            analysis = run_power_analysis(studies, free_models, power_target, n, workers, lost)
            command = [name, *fitting.options, "--phase", studies[0].options.phase]
            page = partial(power_page, analysis, Path(study_file).name, command)
            result = PowerResult(analysis.tables(), power_answer(analysis), page)
        if output:
            save(result, output)
    return result


def _study_file_in(given: Sequence[DesignLike]) -> str:
    """It is empty if these are designs."""
    files = [str(each) for each in given if isinstance(each, str | os.PathLike) and is_study_file(str(each))]
    if files and len(given) > 1:
        raise CatwarpError(f"{files[0]} is a study file, which is planned by itself. Leave out the others.")
    return "".join(files)


def _distinct_designs(given: Sequence[DesignLike]) -> list[Design]:
    designs = [require_items(load_design(design)) for design in given]
    if not designs or len({design.name for design in designs}) < len(designs):
        raise CatwarpError("Give at least one design, and designs of different names.")
    return designs


def _as_typed(given: ModelLike, model: Model) -> str:
    """What finds a model on a command line."""
    return str(given) if isinstance(given, str | os.PathLike) else model.name


def _to_compare(
    study: Study | None,
    designs: Sequence[Design],
    free_models: Sequence[FreeParameters],
    vary: ByName | None,
    seed: int,
    effort: int,
) -> list[PlannedStudy]:
    planned = [
        PlannedStudy(
            design, choose_populations(free_models, vary, design), FitOptions(phase_to_fit(design), seed, effort)
        )
        for design in designs
    ]
    if study is None:
        return planned
    varied = settings_by_model(vary, [free.model for free in free_models])
    of_study = [population_of(study, free, own) for free, own in zip(free_models, varied, strict=True)]
    return [planned[0]._replace(options=FitOptions(common_phase(designs), seed, effort), of_study=of_study)]
