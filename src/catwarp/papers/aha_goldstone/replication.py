"""Aha & Goldstone's comparison, done again against their published grids."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analysis import statistics as s
from catwarp.design.design import Design
from catwarp.design.randomness import checked_seed
from catwarp.errors import check_range
from catwarp.models.learners import BUNDLED
from catwarp.models.model import load_model
from catwarp.papers.aha_goldstone import held_out_fits as contest
from catwarp.papers.aha_goldstone import published
from catwarp.papers.aha_goldstone.held_out_scores import contest_section
from catwarp.papers.navarro.decomposition import FIGURES, show_mixture
from catwarp.papers.navarro.mixture import BayesianCategory
from catwarp.plumbing.files import PathLike, to_json
from catwarp.reports import figures
from catwarp.reports import group_sections as sections
from catwarp.reports.page import Page, Report, open_page
from catwarp.reports.preview import show_structure
from catwarp.simulate.cohort_run import final_test_totals, grid_table, run_cohort, shares

PAPERS_MODELS = ("gcm-isw", "gcm-sw", "gcm-nw")


class Simulated(NamedTuple):
    grid: np.ndarray
    blocks: np.ndarray
    reached: np.ndarray


def _simulate(name: str, fits: list[contest.Values], seed: int, runs: int) -> tuple[list[Simulated], Any]:
    """One model in both experiments: at its defaults, and as fitted."""
    cohorts = [(each, run_cohort(each, load_model(name), seed, np.arange(runs))) for each in published.experiments()]
    at_defaults = [Simulated(shares(final_test_totals(design, run)), *run.outcome) for design, run in cohorts]
    return at_defaults, contest.predictions(name, fits, seed, runs)


def replicate(
    *,
    out: PathLike | None = None,
    runs: int = 200,
    refit: bool = False,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
) -> Report:
    """Every bundled model against the paper's people. `refit` searches again for the stored parameters."""
    check_range("runs", runs, 1, 5000)
    seed = checked_seed(seed)
    with open_page("Aha & Goldstone (1992), replicated with models", "replicate", out) as page:
        names = list(dict.fromkeys([*PAPERS_MODELS, *BUNDLED]))
        workers = page.workers(jobs, scheduler)
        fits = contest.refitted(names, workers) if refit else contest.stored()
        tasks = [(name, fits[name], seed, runs) for name in names]
        at_defaults, fitted = zip(*workers.map(_simulate, tasks, "Simulating"), strict=True)
        results = dict(zip(names, at_defaults, strict=True))
        page.banners.append(
            f"The people are the paper's: {published.PEOPLE} in each experiment, from its Figures 2 and 3. All"
            f" else is simulated, unless it says “printed”: the mean of {runs} runs of each model, with seed"
            f" {seed}."
        )
        page.say(
            "The paper describes the weight update of GCM-SW and GCM-ISW only in words. Ours is a reconstruction,"
            " with the paper's parameter values, so it comes close to the printed figures without matching them."
        )
        _beside_the_paper(page, results)
        for place, design in enumerate(published.experiments()):
            _experiment(page, place, design, {name: both[place] for name, both in results.items()})
            _learned_weights(page, design, seed, runs)
        contest_section(page, fits, dict(zip(names, fitted, strict=True)), seed)
        page.heading("Navarro: GCM-γ as a mixture of hypotheses")
        page.say("His Figures 1 and 2. He does not give λ, so 5 is our choice.")
        for number, (exemplars, gamma) in FIGURES.items():
            mixture = BayesianCategory(exemplars, gamma)
            show_mixture(page, f"navarro-figure-{number}", mixture, mixture.hypotheses(), [])
        if refit:
            page.files[contest.STORED.name] = to_json(fits)
        return page.finish()


def _beside_the_paper(page: Page, results: dict[str, list[Simulated]]) -> None:
    rows: list[dict[str, Any]] = []
    for place, design in enumerate(published.experiments()):
        ours = {
            name: s.agreement(design, published.printed_grid(design), results[name][place].grid)
            for name in PAPERS_MODELS
        }
        for name, found in ours.items():
            row = {"design": design.name, "model": name, "r": found["r"], "printed_r": published.R[name][place]}
            row |= {"critical_r": found["critical_r"], "printed_critical_r": published.CRITICAL_R[name][place]}
            if name in published.Z_AGAINST_ISW:
                row["z_against_isw"] = s.papers_z(ours["gcm-isw"]["r"], found["r"], len(design.items))
                row["printed_z"] = published.Z_AGAINST_ISW[name][place]
            rows.append(row | {"critical_items": found["critical_items"]})
    table = pd.DataFrame(rows)
    page.heading("Ours beside the paper's")
    page.table(
        "beside_the_paper", table, "Correlations with people over all 64 items, and over the four critical ones."
    )
    differences = []
    for name, own in table.groupby("model", sort=False):
        right = sum(int(text.split()[0]) for text in own["critical_items"])
        gap = (own["r"] - own["printed_r"]).mean()
        differences.append(
            f"{str(name).upper()}: our r is {abs(gap):.2f} {'lower' if gap < 0 else 'higher'} than printed,"
            f" on average. It sides with people on {right} of 8 critical items; the paper reports"
            f" {published.CRITICAL_ITEMS_OF_8[str(name)]}."
        )
    page.bullets(
        [
            *differences,
            (
                "The printed grids look like single runs, and ours are means: Figure 4 weights the dimensions"
                " unequally, although the design treats them alike."
            ),
            "The printed figures for GCM-NW do not follow from the paper's equations, which leave nothing open.",
            "The two printed Z values of Experiment 2 follow from the printed correlations only in swapped order.",
        ]
    )


def _experiment(page: Page, place: int, design: Design, results: dict[str, Simulated]) -> None:
    people, ours = published.printed_grid(design), {name: each.grid for name, each in results.items()}
    papers, of = {name: ours[name] for name in PAPERS_MODELS}, {"design": design.name}
    page.heading(f"Experiment {place + 1}")
    show_structure(page, f"structure-{design.name}", design)
    sections.show_grids(page, f"grids-{design.name}", design, {"people": people} | papers, "The paper's three models.")
    for name, number in [("gcm-isw", 2 + place), ("gcm-sw", 4)][: 1 + place]:
        printed = published.printed_grid(design, name)
        match = (
            f"r = {s.correlation(printed[:, 1], ours[name][:, 1]):.2f}, RMSE"
            f" {100 * s.rmse(printed[:, 1], ours[name][:, 1]):.1f} points"
        )
        pair = {f"{name}, printed": printed, f"{name}, ours": ours[name]}
        sections.show_grids(
            page, f"figure-{number}", design, pair, f"The paper's Figure {number} beside ours: {match}."
        )
    sections.show_differences(page, f"differences-{design.name}", design, people, papers)
    critical = sections.item_table(design, design.marked, {"people": people} | papers)
    page.table("critical_items", critical.round(), "% B on the critical items.", of)
    page.table("model_differences", s.correlation_tests(people, papers), sections.DESCRIPTIVE, of)
    page.heading("Every model at its defaults", 3)
    rows = [
        {"model": name}
        | s.agreement(design, people, each.grid)
        | {"reached_criterion": each.reached.mean(), "median_blocks": np.median(each.blocks)}
        for name, each in results.items()
    ]
    caption = "Defaults come from many sources, so this is no fair contest; that follows under “Held-out cells”."
    page.table("agreement", pd.DataFrame(rows), caption, of)
    others = {name: grid for name, grid in ours.items() if name not in papers}
    sections.show_grids(page, f"rivals-{design.name}", design, others, "The other models at their defaults.")
    for source, grid in ({"human": people} | ours).items():
        page.table("grids", grid_table(design, source, grid).drop(columns="p_A"))


def _learned_weights(page: Page, design: Design, seed: int, runs: int) -> None:
    cohort = run_cohort(design, load_model("gcm-isw"), seed, np.arange(runs)).cohort
    totals = np.zeros(design.coordinates.shape)
    for member in range(runs):
        memory = cohort.learner(member).learned()
        stored = memory["stored"][0]
        np.add.at(totals, design.trained[memory["kind"][:stored]], np.maximum(memory["own"].T[:stored] - 0.5, 0))
    weights = shares(totals)
    values = {f"weight on {name}": weights[:, i] for i, name in enumerate(design.dimension_names)}
    caption = "The weights that GCM-ISW's exemplars learned. Each region comes to weight the dimension that divides it."
    page.heading("What GCM-ISW learned", 3)
    page.figure(f"weights-{design.name}", figures.grids(design, values, "% of the exemplar's weight"), caption)
    table = grid_table(design, "gcm-isw", weights).set_axis(
        ["design", "source", *design.dimension_names, *(f"w_{n}" for n in design.dimension_names)], axis=1
    )
    page.table("learned_weights", table)
