"""The page of `catwarp decompose`, with Navarro's figures. They plot the mixture's own functions."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from catwarp.papers.navarro.decomposition import Decomposition
from catwarp.papers.navarro.decomposition_answer import IDEA, PHI
from catwarp.papers.navarro.mixture import BayesianCategory, phi_from_names
from catwarp.plumbing.wording import counted
from catwarp.reports.figures.style import ACCENT, NARROW, panels, styled
from catwarp.reports.page import Page
from catwarp.reports.tables import numbers, text, whole

MAX_NAMED_CLASSES = 10


def decomposition_page(decomposition: Decomposition) -> Page:
    page = Page("GCM-γ as a mixture of hypotheses")
    _show_mixture(page, "decomposition", decomposition)
    page.heading("The hypotheses")
    classes = decomposition.classes
    values = [
        numbers("Hypotheses", classes["hypotheses"], whole),
        numbers("Prior", classes["prior"]),
        numbers("Prior if recalled independently", classes["token_prior"]),
    ]
    caption = (
        "A class gathers the hypotheses that have the same counts in any order. The last column is what the prior would"
        " be if each exemplar were recalled without regard to the others."
    )
    page.table("classes", caption, [text("Class", classes["class"])], values)

    if decomposition.n_draws:
        how = f"estimated from {counted(decomposition.n_draws, 'exact draw')}"
    elif decomposition.mixture.has_closed_form:
        how = "computed exactly"
    else:
        how = "estimated by Monte Carlo integration"
    hypotheses = decomposition.hypotheses.sort_values("prior", ascending=False, kind="stable")
    values = [
        text("Class", hypotheses["class"]),
        numbers("Prior", hypotheses["prior"]),
        numbers("Its standard error", hypotheses["prior_error"].where(hypotheses["prior_error"] > 0)),
        numbers("Prior if recalled independently", hypotheses["token_prior"]),
    ]
    with page.folded("Every hypothesis, with the most probable first"):
        page.table("hypotheses", f"The prior is Navarro's Equation 5, {how}.", [text("φ", hypotheses["phi"])], values)
    return page


def show_navarros_figures(page: Page, figures: dict[int, Decomposition]) -> None:
    page.heading("Navarro: GCM-γ as a mixture of hypotheses")
    page.say(IDEA)
    page.say(PHI)
    with page.folded("Figures 1 and 2 of that paper, redrawn"):
        page.say("The paper does not say how steeply similarity falls with distance (λ), so 5 is our choice.")
        for number, decomposition in figures.items():
            _show_mixture(page, f"navarro-figure-{number}", decomposition)


def _show_mixture(page: Page, name: str, decomposition: Decomposition) -> None:
    mixture = decomposition.mixture
    shown = decomposition.most_probable
    which = "all the hypotheses"
    if len(shown) < mixture.count:
        which = f"the {len(shown)} most probable hypotheses ({decomposition.their_prior:.0%} of the prior)"
    if mixture.n_dimensions == 1:
        draw = partial(_curves, mixture, shown.sort_values(["class", "phi"], ascending=False))
        caption = (
            f"The first panel has curves for {which}. Each shows where it expects the category's members, and is"
            " scaled by its prior. The black curve is their sum, on a scale of its own. The second panel shows what"
            " each class adds to that sum. A class gathers the hypotheses that have the same counts in any order. Its"
            " label leaves out the zeros, and triangles mark the exemplars."
        )
    elif mixture.n_dimensions == 2:
        draw = partial(_maps, mixture, shown, decomposition.dimension_names)
        caption = (
            f"The first panel is darker where the category's members are expected. The others show the same for"
            f" {which}, each on its own scale. The dots are the exemplars, and one that is recalled more is larger."
        )
    else:
        draw = partial(_bars, shown)
        caption = f"The priors of {which}."
    settings = (
        f"Here γ = {mixture.gamma}, and similarity falls with distance at a steepness of λ = {mixture.steepness:g}."
    )
    page.figure(name, draw, f"{caption} {settings}")


def _points_along(mixture: BayesianCategory, dimension: int, count: int) -> np.ndarray:
    """Evenly spaced, and also on each exemplar, where the curves have their peaks."""
    values = mixture.exemplars[:, dimension]
    margin = 4 / (mixture.gamma * mixture.steepness * mixture.w[dimension])
    return np.union1d(np.linspace(values.min() - margin, values.max() + margin, count), values)


@styled
def _curves(mixture: BayesianCategory, hypotheses: pd.DataFrame, width: float) -> Figure:
    x = _points_along(mixture, 0, 200)
    density = mixture.density(x)
    curves = mixture.likelihood(x, phi_from_names(hypotheses["phi"])) * hypotheses["prior"].to_numpy()
    class_of, classes = pd.factorize(hypotheses["class"])
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(classes)))
    labels = [name.replace(" 0", "") for name in classes]
    named = np.unique(np.linspace(0, len(classes) - 1, MAX_NAMED_CLASSES).round().astype(int))
    if width > NARROW:
        figure = Figure(figsize=(width, 3.3))
        first_place, second_place = (0, 0.08, 0.53, 0.97), (0.64, 0.14, 0.35, 0.8)
    else:
        figure = Figure(figsize=(width, 5.6))
        first_place, second_place = (0, 0.52, 0.84, 0.48), (0.15, 0.07, 0.82, 0.4)

    left: Any = figure.add_axes(first_place, projection="3d", xlabel="stimulus", zticks=[])
    depths = np.arange(len(class_of)) + 3 * class_of  # with a gap between classes
    left.plot(x, np.full_like(x, depths[-1] + 6), density * 1.6 * curves.max() / density.max(), color="black")
    for row in reversed(range(len(class_of))):  # from the back
        left.plot(x, np.full_like(x, depths[row]), curves[:, row], color=colours[class_of[row]], linewidth=0.6)
    left.set_yticks([depths[class_of == k].mean() for k in named], [labels[k] for k in named], ha="left")
    left.view_init(32, -72)

    right = figure.add_axes(second_place, xlabel="stimulus", ylabel="density")
    by_class = [curves[:, class_of == k].sum(axis=1) for k in range(len(classes))]
    layers = right.stackplot(x, by_class, colors=colours, edgecolor="white", linewidth=0.3)
    right.plot(x, density, color="black")
    right.plot(mixture.exemplars, np.zeros(len(mixture.exemplars)), "k^", clip_on=False)
    right.legend([layers[k] for k in named[::-1]], [labels[k] for k in named[::-1]], title="class", fontsize=6)
    return figure


@styled
def _maps(mixture: BayesianCategory, hypotheses: pd.DataFrame, names: list[str], width: float) -> Figure:
    down, across = np.meshgrid(_points_along(mixture, 0, 60), _points_along(mixture, 1, 60), indexing="ij")
    points = np.column_stack([down.ravel(), across.ravel()])
    phi = phi_from_names(hypotheses["phi"])
    surfaces = [mixture.density(points), *mixture.likelihood(points, phi).T]
    titles = ["the category", *(f"prior {prior:.2g}" for prior in hypotheses["prior"])]
    dot_counts = [np.zeros(len(mixture.exemplars)), *phi]
    y, x = mixture.exemplars.T
    figure, all_axes = panels(len(surfaces), width, across=4, height=1.8)
    for axes, surface, title, counts in zip(all_axes, surfaces, titles, dot_counts, strict=True):
        axes.contourf(across, down, surface.reshape(down.shape), 8, cmap="Greys")
        axes.scatter(x, y, s=4 + 50 * counts / mixture.gamma, c=ACCENT, edgecolors="white", linewidths=0.4)
        axes.set(title=title, ylim=(down.max(), down.min()))
    figure.supylabel(names[0])
    figure.supxlabel(names[1])
    return figure


@styled
def _bars(hypotheses: pd.DataFrame, width: float) -> Figure:
    figure, (axes,) = panels(1, width)
    axes.barh(hypotheses["phi"][::-1], hypotheses["prior"][::-1], color="0.4")
    axes.set(xlabel="prior", ylabel="φ")
    return figure
