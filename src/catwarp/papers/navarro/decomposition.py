"""Navarro's figures: a category's density, taken apart into its hypotheses."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, unknown
from catwarp.papers.navarro.mixture import BayesianCategory
from catwarp.plumbing.files import PathLike
from catwarp.reports.figures import WIDTH, panels, styled
from catwarp.reports.page import Page, Report, open_page

FIGURES = {1: ((0, 0.1, 0.3, 1), 4), 2: ((0, 0.2, 0.9, 1), 5)}  # his exemplars and γ
MAX_CURVES, MAX_MAPS = 120, 11


def decompose(
    exemplars: Any = None,
    gamma: float = 4,
    steepness: float = 5.0,
    *,
    design: DesignLike | None = None,
    category: str | None = None,
    figure: int | None = None,
    w: Any = None,
    r: float = 1.0,
    sample: int = 0,
    seed: int = 0,
    out: PathLike | None = None,
) -> Report:
    """Decompose these exemplars, or a category of a design, or Navarro's Figure 1 or 2. `steepness` is his λ."""
    if sum(each is not None for each in (exemplars, design, figure)) != 1:
        raise CatwarpError("Give one of --exemplars, --design with --category, and --figure.")
    strength, names = None, ["first dimension", "second dimension"]
    if figure is not None:
        if figure not in FIGURES:
            raise CatwarpError(unknown("figure", figure, map(str, FIGURES)))
        exemplars, gamma = FIGURES[figure]
    if design is not None:
        design = load_design(design)
        if category not in design.categories:
            raise CatwarpError(unknown("--category", category or "", design.categories))
        members = [item for item in design.trained if design.items[item].category == category]
        exemplars, names = design.coordinates[members], design.dimension_names
        strength = [design.items[item].frequency for item in members]
    mixture = BayesianCategory(exemplars, gamma, steepness, w=w, r=r, strength=strength)
    table = mixture.hypotheses(sample, checked_seed(seed))
    with open_page("GCM-γ as a mixture of hypotheses", "decompose", out) as page:
        show_mixture(page, "decomposition", mixture, table, names)
        classes = (
            table.groupby("class")[["prior", "token_prior"]].sum().assign(hypotheses=table["class"].value_counts())
        )
        page.table("classes", classes.sort_values("prior", ascending=False).reset_index(), "A class is φ sorted.")
        how = (
            f"{sample:,} exact draws"
            if sample
            else "the closed form"
            if mixture.has_closed_form
            else "Monte Carlo integration"
        )
        caption = f"prior is Eq. 5, from {how}, with its standard error. token_prior samples exemplars independently."
        page.table("hypotheses", table, caption)
        return page.finish()


def show_mixture(page: Page, name: str, mixture: BayesianCategory, table: pd.DataFrame, names: list[str]) -> None:
    n, dimensions = mixture.exemplars.shape
    about = f"{n} exemplars, γ = {mixture.gamma} and λ = {mixture.steepness:g} give {mixture.count:,} hypotheses."
    shown = table.nlargest(MAX_CURVES if dimensions == 1 else MAX_MAPS, "prior")
    share = f"the {len(shown)} most probable hypotheses, {shown['prior'].sum():.0%} of the prior,"
    share = share if len(shown) < mixture.count else "all hypotheses"
    if dimensions == 1:
        caption = (
            f"Left: {share} by class, each scaled by its prior, with the category's density at the back on a"
            " scale of its own. Right: what each class adds to that density."
        )
        page.figure(name, _curves(mixture, shown.sort_values(["class", "phi"], ascending=False)), f"{about} {caption}")
    elif dimensions == 2:
        caption = f"The category's density, then {share} each on its own scale. A dot grows with φ."
        page.figure(name, _maps(mixture, shown, names), f"{about} {caption}")
    else:
        page.figure(name, _bars(shown), f"{about} Shown are {share} with their priors.")


def _phi(table: pd.DataFrame) -> np.ndarray:
    return np.array([each.split() for each in table["phi"]], dtype=int)


def _span(mixture: BayesianCategory, i: int, points: int) -> np.ndarray:
    values, margin = mixture.exemplars[:, i], 4 / (mixture.gamma * mixture.steepness * mixture.w[i])
    return np.union1d(np.linspace(values.min() - margin, values.max() + margin, points), values)


@styled
def _curves(mixture: BayesianCategory, table: pd.DataFrame) -> Figure:
    x = _span(mixture, 0, 200)
    parts, density = mixture.likelihood(x, _phi(table)) * table["prior"].to_numpy(), mixture.density(x)
    kind, classes = pd.factorize(table["class"])
    colours, depth = colormaps["viridis"](np.linspace(0, 0.9, len(classes))), np.arange(len(kind)) + 3 * kind
    figure = Figure(figsize=(WIDTH, 3.3))
    left: Any = figure.add_axes((0, 0.08, 0.53, 0.97), projection="3d", xlabel="stimulus", zticks=[])
    left.plot(x, np.full_like(x, depth[-1] + 6), density * 1.6 * parts.max() / density.max(), color="black")
    for curve, y, k in list(zip(parts.T, depth, kind, strict=True))[::-1]:
        left.plot(x, np.full_like(x, y), curve, color=colours[k], linewidth=0.6)
    labels = [name.replace(" 0", "") for name in classes]
    named = np.unique(np.linspace(0, len(classes) - 1, 10).round().astype(int))
    left.set_yticks([depth[kind == k].mean() for k in named], [labels[k] for k in named], ha="left")
    left.view_init(32, -72)
    right = figure.add_axes((0.64, 0.14, 0.35, 0.8), xlabel="stimulus", ylabel="density")
    stacked = [parts[:, kind == k].sum(axis=1) for k in range(len(classes))]
    layers = right.stackplot(x, stacked, colors=colours, edgecolor="white", linewidth=0.3)
    right.plot(x, density, color="black")
    right.plot(mixture.exemplars, np.zeros(len(mixture.exemplars)), "k^", clip_on=False)
    right.legend([layers[k] for k in named[::-1]], [labels[k] for k in named[::-1]], title="class", fontsize=6)
    return figure


@styled
def _maps(mixture: BayesianCategory, table: pd.DataFrame, names: list[str]) -> Figure:
    down, across = np.meshgrid(_span(mixture, 0, 60), _span(mixture, 1, 60), indexing="ij")
    points, phi = np.column_stack([down.ravel(), across.ravel()]), _phi(table)
    surfaces = [mixture.density(points), *mixture.likelihood(points, phi).T]
    titles = ["the category", *(f"prior {prior:.2g}" for prior in table["prior"])]
    figure, axes = panels(len(surfaces), 4, 1.8)
    for each, surface, title, counts in zip(axes, surfaces, titles, [phi[0] * 0, *phi], strict=True):
        each.contourf(across, down, surface.reshape(down.shape), 8, cmap="Greys")
        y, x = mixture.exemplars.T
        each.scatter(x, y, s=4 + 50 * counts / mixture.gamma, c="#D55E00", edgecolors="white", linewidths=0.4)
        each.set(title=title, ylim=(down.max(), down.min()))
    figure.supylabel(names[0])
    figure.supxlabel(names[1])
    return figure


@styled
def _bars(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1)
    axes.barh(table["phi"][::-1], table["prior"][::-1], color="0.4")
    axes.set(xlabel="prior", ylabel="φ")
    return figure
