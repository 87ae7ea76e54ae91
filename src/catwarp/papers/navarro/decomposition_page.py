"""The page of `catwarp decompose`, with Navarro's figures. They plot the mixture's own functions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from catwarp.papers.navarro.decomposition import Decomposition
from catwarp.papers.navarro.mixture import BayesianCategory, phi_from_names
from catwarp.reports.figures.style import ACCENT, WIDTH, panels, styled
from catwarp.reports.page import Page

MAX_NAMED_CLASSES = 10


def decomposition_page(decomposition: Decomposition) -> Page:
    page = Page("GCM-γ as a mixture of hypotheses")
    _show_mixture(page, "decomposition", decomposition)
    page.table("classes", decomposition.classes, "A class is φ sorted.")
    if decomposition.n_draws:
        how = f"{decomposition.n_draws:,} exact draws"
    elif decomposition.mixture.has_closed_form:
        how = "the closed form"
    else:
        how = "Monte Carlo integration"
    caption = f"prior is Eq. 5, from {how}, with its standard error. token_prior samples exemplars independently."
    page.table("hypotheses", decomposition.hypotheses, caption)
    return page


def show_navarros_figures(page: Page, figures: dict[int, Decomposition]) -> None:
    page.heading("Navarro: GCM-γ as a mixture of hypotheses")
    page.say("His Figures 1 and 2. He does not give λ, so 5 is our choice.")
    for number, decomposition in figures.items():
        _show_mixture(page, f"navarro-figure-{number}", decomposition)


def _show_mixture(page: Page, name: str, decomposition: Decomposition) -> None:
    mixture = decomposition.mixture
    shown = decomposition.most_probable
    about = (
        f"{len(mixture.exemplars)} exemplars, γ = {mixture.gamma} and λ = {mixture.steepness:g} give"
        f" {mixture.count:,} hypotheses."
    )
    which = "all hypotheses"
    if len(shown) < mixture.count:
        which = f"the {len(shown)} most probable hypotheses, {decomposition.their_prior:.0%} of the prior,"
    if mixture.n_dimensions == 1:
        figure = _curves(mixture, shown.sort_values(["class", "phi"], ascending=False))
        caption = (
            f"Left: {which} by class, each scaled by its prior, with the category's density at the back on a"
            " scale of its own. Right: what each class adds to that density."
        )
    elif mixture.n_dimensions == 2:
        figure = _maps(mixture, shown, decomposition.dimension_names)
        caption = f"The category's density, then {which} each on its own scale. A dot grows with φ."
    else:
        figure = _bars(shown)
        caption = f"Shown are {which} with their priors."
    page.figure(name, figure, f"{about} {caption}")


def _points_along(mixture: BayesianCategory, dimension: int, count: int) -> np.ndarray:
    """Evenly spaced, and also on each exemplar, where the curves have their peaks."""
    values = mixture.exemplars[:, dimension]
    margin = 4 / (mixture.gamma * mixture.steepness * mixture.w[dimension])
    return np.union1d(np.linspace(values.min() - margin, values.max() + margin, count), values)


@styled
def _curves(mixture: BayesianCategory, hypotheses: pd.DataFrame) -> Figure:
    x = _points_along(mixture, 0, 200)
    density = mixture.density(x)
    curves = mixture.likelihood(x, phi_from_names(hypotheses["phi"])) * hypotheses["prior"].to_numpy()
    class_of, classes = pd.factorize(hypotheses["class"])
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(classes)))
    labels = [name.replace(" 0", "") for name in classes]
    named = np.unique(np.linspace(0, len(classes) - 1, MAX_NAMED_CLASSES).round().astype(int))
    figure = Figure(figsize=(WIDTH, 3.3))

    left: Any = figure.add_axes((0, 0.08, 0.53, 0.97), projection="3d", xlabel="stimulus", zticks=[])
    depths = np.arange(len(class_of)) + 3 * class_of  # with a gap between classes
    left.plot(x, np.full_like(x, depths[-1] + 6), density * 1.6 * curves.max() / density.max(), color="black")
    for row in reversed(range(len(class_of))):  # from the back
        left.plot(x, np.full_like(x, depths[row]), curves[:, row], color=colours[class_of[row]], linewidth=0.6)
    left.set_yticks([depths[class_of == k].mean() for k in named], [labels[k] for k in named], ha="left")
    left.view_init(32, -72)

    right = figure.add_axes((0.64, 0.14, 0.35, 0.8), xlabel="stimulus", ylabel="density")
    by_class = [curves[:, class_of == k].sum(axis=1) for k in range(len(classes))]
    layers = right.stackplot(x, by_class, colors=colours, edgecolor="white", linewidth=0.3)
    right.plot(x, density, color="black")
    right.plot(mixture.exemplars, np.zeros(len(mixture.exemplars)), "k^", clip_on=False)
    right.legend([layers[k] for k in named[::-1]], [labels[k] for k in named[::-1]], title="class", fontsize=6)
    return figure


@styled
def _maps(mixture: BayesianCategory, hypotheses: pd.DataFrame, names: list[str]) -> Figure:
    down, across = np.meshgrid(_points_along(mixture, 0, 60), _points_along(mixture, 1, 60), indexing="ij")
    points = np.column_stack([down.ravel(), across.ravel()])
    phi = phi_from_names(hypotheses["phi"])
    surfaces = [mixture.density(points), *mixture.likelihood(points, phi).T]
    titles = ["the category", *(f"prior {prior:.2g}" for prior in hypotheses["prior"])]
    dot_counts = [np.zeros(len(mixture.exemplars)), *phi]
    y, x = mixture.exemplars.T
    figure, all_axes = panels(len(surfaces), across=4, height=1.8)
    for axes, surface, title, counts in zip(all_axes, surfaces, titles, dot_counts, strict=True):
        axes.contourf(across, down, surface.reshape(down.shape), 8, cmap="Greys")
        axes.scatter(x, y, s=4 + 50 * counts / mixture.gamma, c=ACCENT, edgecolors="white", linewidths=0.4)
        axes.set(title=title, ylim=(down.max(), down.min()))
    figure.supylabel(names[0])
    figure.supxlabel(names[1])
    return figure


@styled
def _bars(hypotheses: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1)
    axes.barh(hypotheses["phi"][::-1], hypotheses["prior"][::-1], color="0.4")
    axes.set(xlabel="prior", ylabel="φ")
    return figure
