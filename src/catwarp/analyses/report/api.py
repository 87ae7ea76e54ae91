"""The report on a lab's data."""

from collections.abc import Sequence
from functools import partial

from catwarp.analyses.report.answer.whole import data_answer
from catwarp.analyses.report.findings import compare_with_models
from catwarp.analyses.report.measures.factorial import Request, analyse_formulas
from catwarp.analyses.report.page.whole import data_page
from catwarp.arguments import with_shared_arguments
from catwarp.data.dataset import DataLike, read_data
from catwarp.design.design_file import Designs
from catwarp.design.randomness import checked_seed
from catwarp.estimation.fits.stored import load_fits
from catwarp.files.disk import PathLike
from catwarp.formulas.formula import parse_formulas
from catwarp.formulas.people_file import People
from catwarp.models.loading import Models, load_models
from catwarp.models.parameters import ByName
from catwarp.pages.result import Report, report_output, save


@with_shared_arguments
def report(
    data: DataLike,
    models: Models = (),
    parameters: ByName | None = None,
    *,
    fits: PathLike | None = None,
    formula: str | Sequence[str] = (),
    people: People | None = None,
    skip_incomplete: bool = False,
    smallest_effect: ByName | None = None,
    design: Designs | None = None,
    study: PathLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> Report:
    """Describe participants' learning and their test, and set models beside them.

    Args:
        models: A model to replay at fixed parameters, by its name or its file. In Python, give a list for several.
        fits: The folder of a `fit` of these data. Its models join in, with each participant's own parameters.
        formula: What accuracy, blocks or rt may depend on, in R's notation, such as "accuracy ~ condition * order +
            span". Without it, a study with factors gets all their effects and interactions.
        smallest_effect: The smallest difference of interest, such as accuracy=0.05, blocks=2 or rt=0.1. The report says
            whether the data rule it out. In Python, give a dict such as `{"accuracy": 0.05}`.
        seed: Decides the random halves for the noise ceiling, and any simulated participants.

    Returns:
        A Report with tables such as `grids`, `agreement`, `learning_curves` and `participants`. With a formula,
        `anova` has the test of each term, and `terms` the estimates.

    Example:
        >>> trials = catwarp.simulate_participants("aha-goldstone-1", "gcm-isw", n=5, seed=1).trials
        >>> list(catwarp.report(trials, ["gcm-isw", "gcm-nw"]).tables["agreement"]["model"])
        ['gcm-isw', 'gcm-nw']
    """
    seed = checked_seed(seed)
    loaded = load_models(models, parameters)
    request = Request(parse_formulas(formula), people, skip_incomplete, smallest_effect)
    with report_output(out, "report", data, people) as output:
        data = read_data(data, design, study=study)
        if not data.has_other_answers:
            data.require_responses(or_accuracy=True)
        fitted = None if fits is None else load_fits(fits, data, loaded)
        findings = compare_with_models(data, loaded, fitted, seed, analyse_formulas(data, request))
        result = Report(findings.tables(), data_answer(findings), partial(data_page, findings))
        if output:
            save(result, output)
    return result
