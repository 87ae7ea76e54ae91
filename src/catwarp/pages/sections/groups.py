"""The parts of a page that set one group's responses beside the models'."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from catwarp.behaviour.grids import FinalTest
from catwarp.behaviour.groups import GroupInfo
from catwarp.behaviour.learning import BlocksToCriterion, Learning, TrainingItems
from catwarp.behaviour.stimulus_space import StimulusSpace
from catwarp.data.sequences.sequence import Person, is_simulated
from catwarp.pages.figures.curves import learning_curves
from catwarp.pages.figures.layout import is_grid
from catwarp.pages.figures.space import space_maps
from catwarp.pages.methods import replay_text
from catwarp.pages.page import Page
from catwarp.pages.sections.grids import (
    drawn_categories,
    show_agreement,
    show_differences,
    show_grids,
    show_items,
    show_responses,
)
from catwarp.pages.tables import as_given, in_points, intervals, numbers, one_decimal, text
from catwarp.wording import coefficient, counted, joined, p_value

MAX_GROUPS_DRAWN = 20  # each takes seconds, and nobody reads more
RMSE = "RMSE is the typical size of the gap between model and data, so lower is better."
CURVE_RULE = (
    "Whoever has reached the criterion counts in later blocks at the accuracy of their last block, so the"
    " curve does not fall as good learners leave. Anyone else who stopped is left out of later blocks."
)


def say_which_groups_are_drawn(page: Page, n_groups: int) -> None:
    if n_groups > MAX_GROUPS_DRAWN:
        page.heading("The groups")
        page.say(
            f"Only the first {MAX_GROUPS_DRAWN} of the {n_groups:,} groups have a section on this page. The CSV files"
            " hold all of them. To see the figures of another group, make a page from its data alone."
        )


def show_exclusions(page: Page, excluded: pd.DataFrame) -> None:
    if excluded.empty:
        return
    page.heading("Who was left out")
    values = [
        text("Condition", excluded["condition"]),
        text("Source", excluded["source"]),
        text("Reason", excluded["reason"]),
    ]
    caption = "These participants' trials in these conditions are in no figure or number on this page."
    page.table("exclusions", caption, [text("Participant", excluded["participant"])], values)


def show_main_figure(page: Page, test: FinalTest | None, learning: Learning | None) -> None:
    """Show the final test, or without one the learning curve."""
    if test:
        group = test.group
        replayed = replay_text(list(test.models)) if test.models else ""
        by_title = {group.label: test.people.mean} | test.models
        show_responses(page, f"grids-{group.name}", group.design, by_title, replayed)
    elif learning:
        _show_learning_curve(page, learning)


def show_test_details(page: Page, test: FinalTest, with_interval_grids: bool) -> None:
    group = test.group
    design = group.design
    who = group.label
    _show_agreement(page, test)
    caption = "The responses to the critical items."
    show_items(page, "critical_items", design, test.critical_items, caption, who)
    with page.folded("Where each model misses"):
        show_differences(page, f"differences-{group.name}", design, test.people.mean, test.models)
    with page.folded("Every item"):
        if is_grid(design) and with_interval_grids and group.size > 1:
            ends = {"95% interval: low end": test.people.low, "95% interval: high end": test.people.high}
            show_grids(page, f"intervals-{group.name}", design, ends, "")
        show_items(page, "items", design, test.items, "The responses to each item in the final test.", who)


def _show_agreement(page: Page, test: FinalTest) -> None:
    if not test.models:
        return
    caption = f"How well each model agrees with the mean responses in the final test. {RMSE}"
    if test.fitted:
        caption += " A model that was fitted to these responses agrees with them better than it would with new ones."
    show_agreement(page, test.agreement, caption)
    if not np.isnan(test.noise_ceiling):
        page.say(_noise_ceiling(test))
    if test.model_differences is None:
        return
    caption = "Does one model correlate better than another?"
    if len(test.models.keys() - test.fitted) > 2:
        caption += " Each interval and p is corrected for the number of pairs."
    if test.fitted:
        caption += (
            " A pair with a model that was fitted to these responses has no interval or p, because the more flexible"
            " model would gain by chance alone. Compare fitted models by AIC, BIC or cross-validation (--folds)."
        )
    pairs = test.model_differences
    values = [
        numbers("Difference in r", pairs["r_difference"], coefficient),
        intervals(pairs["low"], pairs["high"], coefficient),
        numbers("p", pairs["p"], p_value),
    ]
    labels = [text("Model", pairs["first"]), text("Minus", pairs["second"])]
    with page.folded("Tests between the models"):
        page.table("model_differences", caption, labels, values)


def _noise_ceiling(test: FinalTest) -> str:
    sentences = [
        "The responses are noisy, so even the true model would fall short of r = 1. From how well random halves of the"
        f" participants agree, it would reach about r = {coefficient(test.noise_ceiling)}. This is the noise ceiling."
    ]
    above = test.agreement["model"][test.agreement["r"] > test.noise_ceiling]
    if len(above):
        cause = "by chance, or because it was fitted to that noise" if test.fitted else "by chance"
        sentences.append(
            f"The ceiling is only an estimate, and a model can land above it {cause}. That happened to {joined(above)}."
        )
    return " ".join(sentences)


def show_stimulus_space(page: Page, space: StimulusSpace) -> None:
    design = space.group.design
    about = "Each cell is a part of the stimulus space, and is grey if no stimulus came from it."
    if len(design.dimensions) > len(space.dimensions):
        about += f" Only {joined(space.dimensions)} are drawn, and the cells pool the other dimensions."
    if space.structures_differ:
        about += " Participants learned different categories here, so a cell mixes them."
    for k, category in drawn_categories(design).items():
        caption = (
            f"The percentage of “{category}” responses. {about} The first row shows how often “{category}” was the"
            " right answer."
        )
        page.figure(f"space-{space.group.name}-{category}", partial(space_maps, space, k), caption)


def _show_learning_curve(page: Page, learning: Learning) -> None:
    group = learning.group
    has_criterion = group.design.schedule.has_criterion
    models = {name: own for name, own in learning.models.items() if not np.isnan(own).all()}  # as after failed fits
    draw = partial(
        learning_curves,
        {group.label: learning.people.mean} | {f"{name}, probability": own for name, own in models.items()},
        band=(learning.people.low, learning.people.high),
        training_blocks=learning.training_blocks if has_criterion else None,
    )
    sentences = ["Accuracy in each block of training."]
    if any(phase.asks == "feature" and phase.teaches for phase in group.design.phases):
        sentences.append("In a block of inference, that is the share of features that were predicted rightly.")
    if group.size > 1:
        sentences.append("The grey band is the 95% interval.")
    if models:
        sentences.append("A model's line is the probability that it gives to the right answer.")
    if models and group.may_give_best_answers:
        sentences.append("Where these simulated participants gave their most probable answer, so does each model.")
    if has_criterion:
        sentences.append(CURVE_RULE)
    if has_criterion and group.design.schedule.relabels:
        sentences.append("The labels changed at different blocks for different people, so see also “Each phase”.")
    if any(phase.asks == "nothing" for phase in group.design.phases):
        sentences.append("Blocks of observation are not counted.")
    page.figure(f"learning-{group.name}", draw, " ".join(sentences))


def show_learning_details(page: Page, learning: Learning) -> None:
    if learning.by_item:  # there is no FinalTest, so the curve was the main figure
        _show_training_items(page, learning, learning.by_item)
    else:
        _show_learning_curve(page, learning)
    if learning.blocks_to_criterion:
        _show_blocks_to_criterion(page, learning.blocks_to_criterion)


def _show_blocks_to_criterion(page: Page, blocks: BlocksToCriterion) -> None:
    values = [
        numbers("Reached the criterion", [blocks.reached], as_given),
        numbers("Missed it", [blocks.missed], as_given),
        numbers("Median blocks", [blocks.median], as_given),
        numbers("Mean blocks", [blocks.mean], one_decimal),
        numbers("Fewest", [blocks.fewest], as_given),
        numbers("Most", [blocks.most], as_given),
    ]
    caption = (
        "How long training took, for the participants who were not excluded. The blocks are counted only for those who"
        " reached the criterion."
    )
    page.table("blocks_to_criterion", caption, [numbers("Participants", [blocks.participants], as_given)], values)


def _show_training_items(page: Page, learning: Learning, training: TrainingItems) -> None:
    if learning.models:
        agreement = training.agreement.sort_values("curve_rmse", kind="stable")
        values = [
            numbers("RMSE over blocks (percentage points)", agreement["curve_rmse"], in_points),
            numbers("RMSE over items (percentage points)", agreement.get("rmse"), in_points),
        ]
        caption = f"How well each model agrees with the responses in training. {RMSE}"
        page.table("agreement", caption, [text("Model", agreement["model"])], values)
    caption = "How often each item got its right response, over all of training."
    show_items(page, "items", learning.group.design, training.items, caption, learning.group.label)


def participants_in(groups: Iterable[GroupInfo]) -> str:
    """Count these groups' people, as in "20 participants and 5 simulated participants"."""
    people: dict[str, set[Person]] = defaultdict(set)
    for group in groups:
        people["simulated participant" if is_simulated(group.source) else "participant"].update(group.people)
    return joined(counted(len(own), noun) for noun, own in people.items())
