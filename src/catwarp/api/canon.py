"""Models against the classic effects, and against the people of several studies."""

from collections.abc import Sequence
from functools import partial

from catwarp.api import pages
from catwarp.api.results import Report, report_output, save
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, check_range
from catwarp.models.learners import BUNDLED
from catwarp.models.loading import Models, load_models
from catwarp.models.parameters import ByName
from catwarp.papers.canon.contest import run_contest
from catwarp.papers.canon.contest_answer import contest_answer
from catwarp.papers.canon.contest_fits import STORED
from catwarp.papers.canon.effect_file import CLASSIC_EFFECTS
from catwarp.papers.canon.effects_answer import effects_answer
from catwarp.papers.canon.effects_run import load_effects, run_effects
from catwarp.papers.canon.published_data import read_studies
from catwarp.plumbing.files import PathLike, existing_folder, to_json
from catwarp.plumbing.settings import as_list
from catwarp.plumbing.workers import Workers

MIN_RUNS, MAX_RUNS = 10, 10_000  # with fewer, the Monte Carlo error is itself a guess
ALL_CLASSIC = "classic"


def check_effects(
    models: Models,
    parameters: ByName | None = None,
    *,
    effects: PathLike | Sequence[PathLike] = ALL_CLASSIC,
    data: PathLike | None = None,
    runs: int = 300,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Find out which of the classic effects of category learning a model shows, with one set of parameters.

    Args:
        models: A model, its name or its file; or a list of these.
        parameters: Values to set, such as `{"c": 5}`. `"gcm:c"` is for one model only.
        effects: A bundled effect's name or your own TOML file, or a list of these. "classic" stands for all ten.
        data: A folder with the published stimuli that are not bundled. Without it, `frequency` is left out.
        runs: How many simulated participants of each model sit each design.
        seed: The same seed gives the same result.
        out: A folder for the page, the tables and the figures. Without it, nothing is written.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with the tables `effects`, `comparisons` and `measures`.

    Example:
        >>> catwarp.check_effects("rescorla-wagner", effects="blocking").tables["effects"]["verdict"].tolist()
        ['shown']
    """
    check_range("runs", runs, MIN_RUNS, MAX_RUNS)
    seed = checked_seed(seed)
    loaded = load_models(models, parameters)
    if not loaded:
        raise CatwarpError("There is no model to try. Name one.")
    named = [name for each in as_list(effects) for name in (CLASSIC_EFFECTS if each == ALL_CLASSIC else [each])]
    prepared, left_out = load_effects(named, None if data is None else existing_folder(data))
    with report_output(out, "effects") as output:
        found = run_effects(prepared, left_out, loaded, seed, int(runs), Workers(jobs, scheduler, output))
        result = Report(found.tables(), effects_answer(found), partial(pages.effects, found))
        if output:
            save(result, output, jobs=jobs)
    return result


def contest(
    data: PathLike,
    models: Models = (),
    parameters: ByName | None = None,
    *,
    refit: bool = False,
    runs: int = 400,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Score models on the people of seven published studies, each time with parameters fitted to the other six.

    Args:
        data: The folder with the studies' files, which docs/contest.md lists.
        models: A model, its name or its file; or a list of these. Without it, all bundled models take part.
        parameters: Values to fix, such as `{"r": 2}`. `"gcm:r"` is for one model only. Such a model is fitted afresh.
        refit: Fit the bundled models again, in place of using their stored fits. This takes hours for all of them.
        runs: How many simulated participants of each fit sit each design.
        seed: Decides those participants. The search for the fits is always the same.
        out: A folder for the page, the tables and the figures. Without it, nothing is written.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with the tables `contest`, `contest_by_study`, `predictions` and `fitted_parameters`.

    Example:
        >>> catwarp.contest("published", ["gcm", "alcove"]).tables["contest"]["model"].tolist()  # doctest: +SKIP
        ['gcm', 'alcove']
    """
    check_range("runs", runs, MIN_RUNS, MAX_RUNS)
    seed = checked_seed(seed)
    loaded = load_models(models or list(BUNDLED), parameters)
    studies = read_studies(existing_folder(data))
    with report_output(out, "contest") as output:
        found = run_contest(loaded, studies, refit, seed, int(runs), Workers(jobs, scheduler, output))
        result = Report(found.tables(), contest_answer(found), partial(pages.contest, found))
        if output:
            save(result, output, {STORED.name: to_json(found.fits_to_store)} if refit else None, jobs)
    return result
