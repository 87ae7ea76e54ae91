"""The parts of a page that set one group's responses beside the models'."""

import numpy as np
import pandas as pd

from catwarp.analysis.grids import FinalTest
from catwarp.analysis.learning import Learning
from catwarp.reports.figures.curves import learning_curves
from catwarp.reports.figures.grids import is_grid
from catwarp.reports.grid_sections import DESCRIPTIVE_TESTS, show_differences, show_grids
from catwarp.reports.page import Page

CURVE_RULE = (
    "Whoever has reached the criterion counts in later blocks at the accuracy of their last block, so the"
    " curve does not fall as good learners leave. Anyone else who stopped is left out of later blocks."
)


def show_exclusions(page: Page, excluded: pd.DataFrame, notes_on_files: list[str]) -> None:
    page.table("exclusions", excluded, "Excluded, and left out of everything on this page.")
    if excluded.empty:
        page.say("Nobody was excluded.")
    page.bullets(notes_on_files)


def show_final_test(page: Page, test: FinalTest, with_interval_grids: bool) -> None:
    group = test.group
    design = group.design
    replayed = "Each model replays every participant's own sequence." if test.models else ""
    show_grids(page, f"grids-{group.name}", design, {group.label: test.people.mean} | test.models, replayed)
    show_differences(page, f"differences-{group.name}", design, test.people.mean, test.models)
    percentages = "Percentages, with the 95% bootstrap interval over participants (low, high)."
    if not is_grid(design):
        page.table("items", test.items, percentages)
    elif with_interval_grids and group.size > 1:
        ends = {"95% interval: low end": test.people.low, "95% interval: high end": test.people.high}
        show_grids(page, f"intervals-{group.name}", design, ends, "Bootstrap over participants; also in items.csv.")
    page.table("critical_items", test.critical_items, f"The critical items. {percentages}")
    _show_agreement(page, test)


def _show_agreement(page: Page, test: FinalTest) -> None:
    if not np.isnan(test.noise_ceiling):
        page.say(
            f"Split halves of these participants put the noise ceiling at r = {test.noise_ceiling:.3f}: no model can"
            " expect more."
        )
    caption = "Agreement with the mean grid; rmse is in proportions. The 95% intervals resample participants."
    if test.fitted:
        caption += " A model that was fitted to these responses agrees with them better than it would with new ones."
    page.table("agreement", test.agreement, caption)
    if test.model_differences is None:
        return
    caption = "Differences between correlations."
    if len(test.models.keys() - test.fitted) > 1:
        caption += " The interval (low, high) resamples participants, and can be used for inference."
    if test.fitted:
        caption += (
            " A pair with a model that was fitted to these responses has no interval or p, because the more flexible"
            " model would gain by chance alone. Compare fitted models by AIC, BIC or cross-validation (--folds)."
        )
    page.table("model_differences", test.model_differences, f"{caption} {DESCRIPTIVE_TESTS}")


def show_learning(page: Page, learning: Learning) -> None:
    has_criterion = learning.group.design.schedule.has_criterion
    figure = learning_curves(
        {learning.group.label: learning.people.mean} | learning.models,
        band=(learning.people.low, learning.people.high),
        training_blocks=learning.training_blocks if has_criterion else None,
    )
    caption = "Learning, with the 95% bootstrap interval in grey. "
    if learning.models:
        caption += "A model's curve is its probability of the right answer. "
    if has_criterion:
        caption += CURVE_RULE
    page.figure(f"learning-{learning.group.name}", figure, caption)
    if learning.blocks_to_criterion is not None:
        caption = "Blocks to criterion, over those who reached it."
        page.table("blocks_to_criterion", learning.blocks_to_criterion, caption)
