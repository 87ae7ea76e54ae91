"""The page of `catwarp replicate`."""

from catwarp.papers.aha_goldstone import published
from catwarp.papers.aha_goldstone.held_out_fits import FOLDS
from catwarp.papers.aha_goldstone.held_out_scores import BASELINE
from catwarp.papers.aha_goldstone.replication import PAPERS_MODELS, AgainstPrinted, Experiment, Replication
from catwarp.papers.navarro.decomposition_page import show_navarros_figures
from catwarp.reports.figures.grids import grids
from catwarp.reports.grid_sections import DESCRIPTIVE_TESTS, show_differences, show_grids, show_structure
from catwarp.reports.page import Page

SCORES_SHOWN = [
    *("model", "k", "r_1", "r_2", "rmse", "deviance", "critical_items", "share_of_cap"),
    *("all_cells_r_1", "all_cells_r_2", "all_cells_deviance"),
]
REMARKS = [
    (
        "The printed grids look like single runs, and ours are means: Figure 4 weights the dimensions unequally,"
        " although the design treats them alike."
    ),
    "The printed figures for GCM-NW do not follow from the paper's equations, which leave nothing open.",
    "The two printed Z values of Experiment 2 follow from the printed correlations only in swapped order.",
]


def replication_page(replication: Replication) -> Page:
    notice = (
        f"The people are the paper's: {published.PEOPLE} in each experiment, from its Figures 2 and 3. All else is"
        f" simulated, unless it says “printed”: the mean of {replication.runs} runs of each model, with seed"
        f" {replication.seed}."
    )
    page = Page("Aha & Goldstone (1992), replicated with models", [notice, *replication.cautions])
    page.say(
        "The paper describes the weight update of GCM-SW and GCM-ISW only in words. Ours is a reconstruction,"
        " with the paper's parameter values, so it comes close to the printed figures without matching them."
    )
    page.heading("Ours beside the paper's")
    caption = "Correlations with people over all 64 items, and over the four critical ones."
    page.table("beside_the_paper", replication.beside_the_paper, caption)
    page.bullets([_difference_from_printed(model) for model in replication.against_printed] + REMARKS)
    for experiment in replication.experiments:
        _show_papers_models(page, experiment)
        _show_other_models(page, experiment)
        _show_learned_weights(page, experiment)
    _show_held_out(page, replication)
    show_navarros_figures(page, replication.navarros_figures)
    return page


def _difference_from_printed(ours: AgainstPrinted) -> str:
    direction = "lower" if ours.r_minus_printed < 0 else "higher"
    return (
        f"{ours.model.upper()}: our r is {abs(ours.r_minus_printed):.2f} {direction} than printed, on average. It sides"
        f" with people on {ours.critical_right} of 8 critical items; the paper reports"
        f" {published.CRITICAL_ITEMS_OF_8[ours.model]}."
    )


def _show_papers_models(page: Page, experiment: Experiment) -> None:
    design = experiment.design
    models = {name: experiment.grids[name] for name in PAPERS_MODELS}
    page.heading(f"Experiment {experiment.number}")
    show_structure(page, f"structure-{design.name}", design)
    show_grids(
        page, f"grids-{design.name}", design, {"people": experiment.people} | models, "The paper's three models."
    )
    for number, name, printed, match in experiment.printed_figures:
        pair = {f"{name}, printed": printed, f"{name}, ours": models[name]}
        caption = f"The paper's Figure {number} beside ours: r = {match.r:.2f}, RMSE {100 * match.rmse:.1f} points."
        show_grids(page, f"figure-{number}", design, pair, caption)
    show_differences(page, f"differences-{design.name}", design, experiment.people, models)
    page.table("critical_items", experiment.critical_items, "% B on the critical items.")
    page.table("model_differences", experiment.model_differences, DESCRIPTIVE_TESTS)


def _show_other_models(page: Page, experiment: Experiment) -> None:
    design = experiment.design
    page.heading("Every model at its defaults", 3)
    caption = "Defaults come from many sources, so this is no fair contest; that follows under “Held-out cells”."
    page.table("agreement", experiment.agreement_table, caption)
    others = {name: grid for name, grid in experiment.grids.items() if name not in PAPERS_MODELS}
    show_grids(page, f"rivals-{design.name}", design, others, "The other models at their defaults.")


def _show_learned_weights(page: Page, experiment: Experiment) -> None:
    design = experiment.design
    values = {f"weight on {name}": experiment.learned_weights[:, i] for i, name in enumerate(design.dimension_names)}
    caption = "The weights that GCM-ISW's exemplars learned. Each region comes to weight the dimension that divides it."
    page.heading("What GCM-ISW learned", 3)
    page.figure(f"weights-{design.name}", grids(design, values, "% of the exemplar's weight"), caption)


def _show_held_out(page: Page, replication: Replication) -> None:
    held_out = replication.held_out
    page.heading("Held-out cells: every model, fitted alike")
    page.say(
        "Each model was fitted to both grids with the same search and the same response options (gamma and"
        f" background), in {FOLDS} folds. A cell is held out with its turned and transposed twins,"
        " because the two grids are in effect one data set. Our own learners (gcm-dw, gcm-rw, rule-experts,"
        " value-experts) were designed with these grids in view, so only new data is a clean test of them. A fit that"
        " did not hold on fresh runs was searched again on five times as many, except for gcm-gibbs."
    )
    first_cap, second_cap = held_out.caps
    caption = (
        "r_1 and r_2 are for Experiments 1 and 2, and k counts fitted parameters. No unbiased learner that treats the"
        f" dimensions alike can pass r = {first_cap:.3f} and {second_cap:.3f}; share_of_cap is r over that. all_cells"
        " is the fit that held nothing out. An empty r means a flat grid."
    )
    page.table("held_out", held_out.scores, caption, SCORES_SHOWN)
    page.table("held_out_intervals", held_out.intervals, "95% intervals, from resampling sets of twin cells.")
    leaders = [*held_out.scores["model"][:2], BASELINE]
    for place, experiment in enumerate(replication.experiments):
        shown = {"people": experiment.people} | {name: held_out.grids[name][place] for name in leaders}
        caption = f"Experiment {experiment.number}: each cell from the fit that did not see it."
        show_grids(page, f"held-out-{experiment.design.name}", experiment.design, shown, caption)
