"""The two papers that catwarp started from."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from catwarp.api import pages
from catwarp.api.results import Report, report_output, save
from catwarp.design.design import require_items
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.papers.aha_goldstone.held_out_fits import STORED
from catwarp.papers.aha_goldstone.replication import compared_models, run_replication
from catwarp.papers.aha_goldstone.replication_answer import replication_answer
from catwarp.papers.navarro.decomposition import decompose_mixture, exemplars_of, navarros_figure
from catwarp.papers.navarro.decomposition_answer import decomposition_answer
from catwarp.papers.navarro.mixture import BayesianCategory
from catwarp.plumbing.files import PathLike, to_json
from catwarp.plumbing.settings import as_list
from catwarp.plumbing.workers import Workers

GAMMA = 4  # of a decomposition, unless it is given


def replicate(
    *,
    out: PathLike | None = None,
    runs: int = 200,
    refit: bool = False,
    refit_models: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Compare the bundled models with the people of Aha & Goldstone (1992).

    Args:
        out: A folder for the page, the tables and the figures. Without it, nothing is written.
        runs: How many simulated participants of each model sit each experiment.
        refit: Fit every model again, in place of using the stored parameters. This takes hours.
        refit_models: Fit only these bundled models again.
        seed: The same seed gives the same result.
        jobs: How many processes to use. Without it, long work uses all cores.
        scheduler: The address of a Dask scheduler to run on.

    Returns:
        A Report with tables such as `beside_the_paper`, `agreement`, `grids` and `held_out`.

    Example:
        >>> catwarp.replicate(runs=2, jobs=1).tables["beside_the_paper"]["printed_r"].tolist()
        [0.81, 0.66, 0.65, 0.85, 0.66, 0.68]
    """
    check_range("runs", runs, 1, 5000)
    seed = checked_seed(seed)
    for name in as_list(refit_models):
        if name not in compared_models():
            raise CatwarpError(unknown("model in this comparison", name, compared_models()))
    to_refit = [name for name in compared_models() if refit or name in as_list(refit_models)]
    with report_output(out, "replicate") as output:
        replication = run_replication(to_refit, int(runs), seed, Workers(jobs, scheduler, output))
        result = Report(replication.tables(), replication_answer(replication), partial(pages.replication, replication))
        if output:
            save(result, output, {STORED.name: to_json(replication.fits)} if to_refit else None, jobs)
    return result


def decompose(
    exemplars: Any = None,
    gamma: float = GAMMA,
    steepness: float = 5.0,
    *,
    design: DesignLike | None = None,
    category: str | None = None,
    figure: int | None = None,
    w: ArrayLike | None = None,
    r: float = 1.0,
    sample: int = 0,
    seed: int = 0,
    out: PathLike | None = None,
) -> Report:
    """Show one category of GCM-γ as Navarro's mixture of hypotheses. Give `exemplars`, `design` or `figure`.

    Args:
        exemplars: A row of coordinates for each. In one dimension, a plain list will do.
        gamma: How many exemplars a hypothesis samples. It must be a whole number. A figure has its own.
        steepness: Navarro's λ: how steeply similarity falls with distance.
        design: Take the exemplars from this design's training items.
        category: Which of the design's categories to take.
        figure: Take the exemplars and gamma of Navarro's Figure 1 or 2.
        w: The attention to each dimension. Without it, they share equally.
        r: The metric: 1 is city-block, and 2 Euclidean.
        sample: Draw this many hypotheses, in place of listing them all.
        seed: Decides those draws.
        out: A folder for the page, the tables and the figures. Without it, nothing is written.

    Returns:
        A Report with the tables `hypotheses` and `classes`, and the figure `decomposition`.

    Example:
        >>> len(catwarp.decompose([0, 0.1, 0.3, 1], gamma=4).tables["hypotheses"])
        35
    """
    if sum(given is not None for given in (exemplars, design, figure)) != 1:
        raise CatwarpError("Give one of --exemplars, --design with --category, and --figure.")
    if category is not None and design is None:
        raise CatwarpError("--category is one of a design's. Give --design, or leave it out.")
    if figure is not None and gamma not in (GAMMA, navarros_figure(figure)[1]):
        raise CatwarpError(f"Figure {figure} has a gamma of its own. Leave out --gamma, or give --exemplars.")
    strength = None
    names = ["first dimension", "second dimension"]
    if figure is not None:
        exemplars, gamma = navarros_figure(figure)
    if design is not None:
        design = require_items(load_design(design))
        exemplars, strength = exemplars_of(design, category)
        names = design.dimension_names
    mixture = BayesianCategory(exemplars, gamma, steepness, w=w, r=r, strength=strength)
    with report_output(out, "decompose") as output:
        decomposition = decompose_mixture(mixture, names, sample, checked_seed(seed))
        result = Report(
            decomposition.tables(), decomposition_answer(decomposition), partial(pages.decomposition, decomposition)
        )
        if output:
            save(result, output)
    return result
