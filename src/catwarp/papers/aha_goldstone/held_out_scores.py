"""The table that compares all models on held-out cells."""

from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis import statistics as s
from catwarp.models.model import load_model
from catwarp.papers.aha_goldstone import held_out_fits as contest
from catwarp.papers.aha_goldstone import published
from catwarp.reports import group_sections as sections
from catwarp.reports.page import Page
from catwarp.simulate.cohort_run import grid_table

BASELINE = "gcm-isw"
SHOWN = [
    "model",
    "k",
    "r_1",
    "r_2",
    "rmse",
    "deviance",
    "critical_items",
    "share_of_cap",
    "all_cells_r_1",
    "all_cells_r_2",
    "all_cells_deviance",
]


def caps() -> np.ndarray:
    """The highest r of any grid that turns into itself when both the dimensions and the labels are swapped."""
    grids = contest.people()[..., 1].reshape(2, 8, 8)
    return s.correlation(grids.reshape(2, -1), (grids - grids.transpose(0, 2, 1)).reshape(2, -1))


def measures(grids: np.ndarray, samples: np.ndarray) -> dict[str, np.ndarray]:
    """Each measure for each row of `samples`: (sample, experiment, cell), as items."""
    people, experiment = contest.people(), np.arange(2)[:, None]
    observed, predicted = people[experiment, samples, 1], grids[experiment, samples, 1]
    by_cell = np.array(
        [
            [s.deviance(published.PEOPLE * a, b) for a, b in zip(*pair, strict=True)]
            for pair in zip(people, grids, strict=True)
        ]
    )
    r = s.correlation(observed, predicted)
    return {
        "r_1": r[:, 0],
        "r_2": r[:, 1],
        "rmse": s.rmse(observed.reshape(len(samples), -1), predicted.reshape(len(samples), -1)),
        "deviance": by_cell[experiment, samples].sum(axis=(1, 2)),
        "share_of_cap": (r / caps()).mean(axis=1),
    }


def twin_resamples(random: np.random.Generator) -> np.ndarray:
    """Bootstrap samples that keep twins together. Diagonal cells, which have fewer, are drawn among themselves."""
    members = [[np.flatnonzero(own == twin) for own in contest.twins()] for twin in range(contest.twins().max() + 1)]
    kinds = [np.array([each for each in members if len(each[0]) == size]) for size in (1, 2)]
    drawn = [kind[random.integers(len(kind), size=(s.RESAMPLES, len(kind)))] for kind in kinds]
    return np.concatenate([each.transpose(0, 2, 1, 3).reshape(s.RESAMPLES, 2, -1) for each in drawn], axis=2)


def contest_table(predicted: dict[str, tuple[np.ndarray, np.ndarray]], seed: int) -> pd.DataFrame:
    every, samples = np.indices((1, 2, 64))[2], twin_resamples(np.random.default_rng(seed))
    baseline = [measures(predicted[BASELINE][0], each)["deviance"] for each in (every, samples)]
    rows = []
    for name, (held_out, whole) in predicted.items():
        found, resampled = measures(held_out, every), measures(held_out, samples)
        for each, reference in zip((found, resampled), baseline, strict=True):
            each["deviance_minus_isw"] = each["deviance"] - reference
        row: dict[str, Any] = {"model": name, "k": contest.space_of(load_model(name)).size}
        for measure, value in found.items():
            row |= dict(
                zip(
                    (measure, f"{measure}_low", f"{measure}_high"),
                    (value[0], *s.interval(resampled[measure])),
                    strict=True,
                )
            )
        both = map(s.agreement, published.experiments(), contest.people(), held_out)
        row["critical_items"] = f"{sum(int(each['critical_items'].split()[0]) for each in both)} of 8"
        rows.append(row | {f"all_cells_{measure}": value[0] for measure, value in measures(whole, every).items()})
    return pd.DataFrame(rows).sort_values("deviance", ignore_index=True)


def contest_section(
    page: Page, fits: dict[str, list[contest.Values]], predicted: dict[str, tuple[np.ndarray, np.ndarray]], seed: int
) -> None:
    table = contest_table(predicted, seed)
    page.heading("Held-out cells: every model, fitted alike")
    page.say(
        "Each model was fitted to both grids with the same search and the same response options (gamma and"
        f" background), in {contest.FOLDS} folds. A cell is held out with its turned and transposed twins,"
        " because the two grids are in effect one data set. Our own learners (gcm-dw, gcm-rw, rule-experts,"
        " value-experts) were designed with these grids in view, so only new data is a clean test of them. A fit that"
        " did not hold on fresh runs was searched again on five times as many, except for gcm-gibbs."
    )
    caption = (
        "r_1 and r_2 are for Experiments 1 and 2, and k counts fitted parameters. No unbiased learner that"
        " treats the dimensions alike can pass r = {:.3f} and {:.3f}; share_of_cap is r over that. all_cells"
        " is the fit that held nothing out."
    ).format(*caps()) + " An empty r means a flat grid."
    page.table("held_out", table, caption, shown=SHOWN)
    spans = {
        measure: [
            f"{low:{form}} to {high:{form}}" for low, high in table[[f"{measure}_low", f"{measure}_high"]].to_numpy()
        ]
        for measure, form in {
            "r_1": ".2f",
            "r_2": ".2f",
            "rmse": ".3f",
            "share_of_cap": ".2f",
            "deviance_minus_isw": "+.0f",
        }.items()
    }
    intervals = pd.DataFrame({"model": table["model"]} | spans).replace("nan to nan", "")
    page.table("held_out_intervals", intervals, "95% intervals, from resampling sets of twin cells.")
    leaders = dict.fromkeys([*table["model"][:2], BASELINE])
    for place, design in enumerate(published.experiments()):
        grids = {"human": contest.people()[place]} | {
            name: held_out[place] for name, (held_out, _) in predicted.items()
        }
        shown = {"people": grids["human"]} | {name: grids[name] for name in leaders}
        sections.show_grids(
            page,
            f"held-out-{design.name}",
            design,
            shown,
            f"Experiment {place + 1}: each cell from the fit that did not see it.",
        )
        page.table(
            "held_out_grids", pd.concat(grid_table(design, name, p).drop(columns="p_A") for name, p in grids.items())
        )
    rows = [
        {
            "model": name,
            "held_out_fold": fold,
            "parameters": str(load_model(name, values)).removeprefix(name).strip(" ()"),
        }
        for name, each in fits.items()
        for fold, values in zip([*range(1, contest.FOLDS + 1), "none"], each, strict=True)
    ]
    page.table("fitted_parameters", pd.DataFrame(rows))
