"""`catwarp infer`: hierarchical inference about groups."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from catwarp.analyses.infer.answer import inference_answer
from catwarp.analyses.infer.group_inference import Request, infer_groups
from catwarp.analyses.infer.page import inference_page
from catwarp.analyses.infer.result import InferenceResult
from catwarp.analyses.infer.setting_up import free_in_inference
from catwarp.arguments import with_shared_arguments
from catwarp.computing.workers import Workers
from catwarp.data.dataset import DataLike, read_data
from catwarp.design.design_file import Designs
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError
from catwarp.estimation.options import FitOptions, ScoredPhase
from catwarp.estimation.parameters.free import in_unit_of
from catwarp.estimation.trial_likelihood import require_answers
from catwarp.files.disk import PathLike
from catwarp.files.settings import as_list
from catwarp.formulas.formula import by_condition as formula_by_condition
from catwarp.formulas.formula import parse_formulas
from catwarp.formulas.people_file import People
from catwarp.models.loading import Models, load_models
from catwarp.models.parameters import ByName
from catwarp.models.units import in_sequences
from catwarp.pages.result import report_output, save
from catwarp.prediction.estimates import ESTIMATES_FILE, new_estimates


@with_shared_arguments
def infer(
    data: DataLike,
    models: Models,
    parameters: ByName | None = None,
    *,
    formula: str | Sequence[str] = (),
    by_condition: Sequence[str] = (),
    people: People | None = None,
    skip_incomplete: bool = False,
    smallest_effect: ByName | None = None,
    phase: ScoredPhase = "both",
    free: Sequence[str] = (),
    bounds: ByName | None = None,
    same_responding: bool = True,
    priors: ByName | None = None,
    spread_priors: ByName | None = None,
    effort: int = 1,
    design: Designs | None = None,
    study: PathLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> InferenceResult:
    """Estimate the population that people's parameters come from, by hierarchical Bayesian inference.

    Args:
        formula: What a parameter may depend on, in R's notation, such as "c ~ condition * order + span". All others
            may depend on the same. In Python, give a list for several.
        by_condition: A parameter whose difference between conditions is the question, as in "c ~ condition". In
            Python, give a list.
        smallest_effect: The smallest effect of interest, such as the ratio c=1.25 or the difference lapse=0.05. The
            answer then says whether the data rule it out. In Python, give a dict.
        priors: The 95% range of the prior for a population's median, such as c=5:20. In Python, give a dict such as
            `{"c": (5, 20)}`.
        spread_priors: The same for a population's spread, which is 0.07:1.2 by default.
        effort: Work about this many times as long, for a smaller Monte Carlo error.

    Returns:
        A Report with the tables `population`, `terms`, `other_terms`, `contrasts`, `other_contrasts`, `models`,
        `people`, `people_models`, `adequacy` and `predictive_checks`, and with the `draws`.

    Example:
        >>> trials = catwarp.simulate_participants("aha-goldstone-1", "gcm-nw", {"c": 15}, n=6, seed=1).trials
        >>> result = catwarp.infer(trials, "gcm-nw", {"bias": [0.5, 0.5]}, phase="test")
        >>> bool(result.population["low"][0] < 15 < result.population["high"][0])
        True
    """
    options = FitOptions(phase=phase, seed=checked_seed(seed), effort=effort)
    loaded = [each.for_one_person() for each in load_models(models, parameters)]
    formulas = parse_formulas(formula, [formula_by_condition(as_list(by_condition))] if by_condition else [])
    if not formulas and (people is not None or skip_incomplete or smallest_effect):
        raise CatwarpError("--people, --skip-incomplete and --smallest-effect serve a formula. Add --formula.")
    request = Request(formulas, people, skip_incomplete, smallest_effect, priors, spread_priors)
    free_models = free_in_inference(loaded, formulas, free, bounds, same_responding)
    with report_output(out, "infer", data, people) as output:
        workers = Workers(jobs, scheduler, output)
        data = read_data(data, design, study=study)
        require_answers(data)
        free_models = in_unit_of(in_sequences(data.sequences), free_models)
        found = infer_groups(data, free_models, request, options, workers)
        result = InferenceResult(found.tables(), inference_answer(found), partial(inference_page, found))
        result.draws = {model: draws.table() for model, draws in found.draws.items()}
        estimates = new_estimates("infer", result.answer, data.designs.values(), found.estimates)
        result.remember(estimates, loaded, data)
        if output:
            for model, draws in found.draws.items():
                name = f"draws/{quote(model, safe='')}"
                output.table(f"{name}.csv", result.draws[model])
                draws.save_netcdf(output.draft(f"{name}.nc"))
            save(result, output, {ESTIMATES_FILE: estimates.as_json()}, jobs)
    return result
