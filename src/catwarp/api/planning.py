"""Planning a study with simulated participants."""

from collections.abc import Sequence
from functools import partial

from catwarp.answers.planning import power_answer, recovery_answer, search_answer
from catwarp.api import pages
from catwarp.api.results import PowerResult, RecoveryResult, SearchResult, report_output, save
from catwarp.design.design import require_items
from catwarp.design.design_file import DesignLike, as_toml, load_design
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError
from catwarp.fitting.free_parameters import choose_free_parameters, in_unit_of
from catwarp.fitting.options import FitOptions
from catwarp.models.loading import ModelLike, Models, load_models
from catwarp.models.parameters import ByName
from catwarp.models.units import in_designs
from catwarp.planning.design_search import SearchOptions, check_searchable, run_search
from catwarp.planning.population import choose_populations, phase_to_fit
from catwarp.planning.power import PlannedStudy, run_power_analysis
from catwarp.planning.recovery import run_recovery
from catwarp.planning.sample_size import PowerTarget, Rule
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.settings import as_list
from catwarp.plumbing.workers import Workers


def recover(
    design: DesignLike,
    models: Models,
    parameters: ByName | None = None,
    *,
    free: Sequence[str] = (),
    bounds: ByName | None = None,
    same_responding: bool = True,
    vary: ByName | None = None,
    n: int = 30,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> RecoveryResult:
    """Simulate people of each model and fit every model to each, to see whether fitting gets the truth back.

    Args:
        design: A design, its name or its path.
        models: A model, its name or its file; or a list of these.
        parameters: Values to fix, such as `{"c": 5}`. `"gcm:c"` is for one model only.
        free: Parameters to fit besides those that each model fits by default, such as `["background"]`.
        bounds: Other bounds to fit within, such as `{"c": (1, 20)}`.
        same_responding: Fit in every model each response option that any of them fits. All fit a lapse.
        vary: The range of the simulated people's true values, such as `{"c": (5, 20)}`. Other free parameters
            vary round their defaults.
        n: How many people of each model to simulate.
        effort: Search this many times as long for the best fit.
        seed: The same seed gives the same result.
        out: A folder for the page, the tables and the figures. Without it, nothing is written.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with the tables `parameter_recovery`, `model_recovery` and `fits`.

    Example:
        >>> result = catwarp.recover("aha-goldstone-1", "gcm-nw", {"bias": [0.5, 0.5]}, vary={"c": (1, 20)}, n=10)
        >>> list(result.parameter_recovery["parameter"])
        ['c']
    """
    design = require_items(load_design(design))
    loaded = [each.for_one_person() for each in load_models(models, parameters)]
    free_models = choose_free_parameters(loaded, free, bounds, same_responding=same_responding)
    free_models = in_unit_of(in_designs([design]), free_models)
    populations = choose_populations(free_models, vary, design)
    options = FitOptions(phase=phase_to_fit(design), seed=checked_seed(seed), effort=effort)
    with report_output(out, "recover") as output:
        recovery = run_recovery(design, populations, free_models, n, options, Workers(jobs, scheduler, output))
        result = RecoveryResult(recovery.tables(), recovery_answer(recovery), partial(pages.recovery, recovery))
        if output:
            save(result, output)
    return result


def power(
    designs: DesignLike | Sequence[DesignLike],
    model: ModelLike,
    rivals: Models,
    parameters: ByName | None = None,
    *,
    free: Sequence[str] = (),
    bounds: ByName | None = None,
    same_responding: bool = True,
    vary: ByName | None = None,
    n: int = 100,
    largest: int = 100,
    rule: Rule = "aic",
    target: float = 0.8,
    false_alarms: float = 0.05,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> PowerResult:
    """Find how many participants it takes to choose a model when it is true, and not when a rival is.

    Args:
        designs: A design, its name or its path; or a list of these to compare.
        model: The model that is sought: a model, its name or its file.
        rivals: The model to tell it from, or a list of them.
        parameters: Values to fix, such as `{"c": 5}`. `"gcm:c"` is for one model only.
        free: Parameters to fit besides those that each model fits by default, such as `["background"]`.
        bounds: Other bounds to fit within, such as `{"c": (1, 20)}`.
        same_responding: Fit in every model each response option that any of them fits. All fit a lapse.
        vary: The range of the simulated people's true values, such as `{"c": (5, 20)}`. Other free parameters
            vary round their defaults.
        n: The pool: how many people of each model to simulate and fit. Studies are drawn from it.
        largest: The largest sample size to try.
        rule: How a study decides: by summed "aic", by summed "bic", or by the "majority" of its participants.
        target: The power that is wanted.
        false_alarms: The highest chance of choosing the model that is allowed when a rival is true.
        effort: Search this many times as long for the best fit.
        seed: The same seed gives the same result.
        out: A folder for the page, the tables and the figures. Without it, nothing is written.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with the tables `sample_size`, which has `n_needed` for each design, `power` and `fits`.

    Example:
        >>> fixed = {"c": 10, "bias": [0.5, 0.5], "shared_rate": 0.01, "exemplar_rate": 0.1, "combination": 0.5}
        >>> result = catwarp.power("aha-goldstone-1", "gcm-isw", "gcm-nw", fixed, n=40, largest=30)
        >>> list(result.sample_size["verdict"])
        ['enough']
    """
    power_target = PowerTarget(rule, target, false_alarms, largest)
    loaded_designs = [require_items(load_design(design)) for design in as_list(designs)]
    loaded_models = [each.for_one_person() for each in load_models([model, *as_list(rivals)], parameters)]
    if len(loaded_models) < 2 or len({design.name for design in loaded_designs}) < len(loaded_designs):
        raise CatwarpError("Give at least one rival, and designs of different names.")
    free_models = choose_free_parameters(loaded_models, free, bounds, same_responding=same_responding)
    free_models = in_unit_of(in_designs(loaded_designs), free_models)
    seed = checked_seed(seed)
    studies = [
        PlannedStudy(
            design, choose_populations(free_models, vary, design), FitOptions(phase_to_fit(design), seed, effort)
        )
        for design in loaded_designs
    ]
    with report_output(out, "power") as output:
        analysis = run_power_analysis(studies, free_models, power_target, n, Workers(jobs, scheduler, output))
        result = PowerResult(analysis.tables(), power_answer(analysis), partial(pages.power, analysis))
        if output:
            save(result, output)
    return result


def search_design(
    design: DesignLike,
    models: Models,
    parameters: ByName | None = None,
    *,
    steps: int = 500,
    starts: int = 4,
    runs: int = 20,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Move a design's training items to where two models disagree most, while both can still learn them.

    Args:
        design: The design to start from, its name or its path.
        models: The two models, their names or their files.
        parameters: Values to set, such as `{"c": 5}`. `"gcm:c"` is for one model only.
        steps: How many training sets to try from each start.
        starts: How many independent searches to make.
        runs: How many simulated participants judge each training set.
        seed: The same seed gives the same result.
        out: A folder for the page, the table and the winner's design.toml. Without it, nothing is written.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with the winning `design`, and the table `candidates`.

    Example:
        >>> result = catwarp.search_design("aha-goldstone-1", ["gcm-nw", "gcm-isw"], steps=5, starts=1, runs=5)
        >>> result.design.name
        'aha-goldstone-1-searched'
    """
    start = require_items(load_design(design))
    pair = load_models(models, parameters)
    options = SearchOptions(steps, starts, int(runs), checked_seed(seed))
    check_searchable(start, pair)
    with report_output(out, "search", design) as output:
        search = run_search(start, pair, options, Workers(jobs, scheduler, output))
        result = SearchResult(search.tables(), search_answer(search), partial(pages.search, search), search.design)
        if output:
            save(result, output, {"design.toml": as_toml(search.design)})
    return result
