"""The pages that show a design: a preview, and the winner of a search."""

from catwarp.design.design import Design
from catwarp.design.design_file import item_overview
from catwarp.design.presentation import stimulus_kind
from catwarp.errors import CatwarpError
from catwarp.planning.design_search import FINAL_RUNS, DesignSearch
from catwarp.reports.figures.stimuli import sheet
from catwarp.reports.grid_sections import show_grids, show_structure
from catwarp.reports.page import Page


def preview_page(design: Design) -> Page:
    page = Page(design.name)
    page.say(design.description)
    page.bullets(stage.description for stage in design.schedule.stages)
    show_structure(page, "structure", design)
    try:
        caption = f"Every stimulus, to one scale; the largest is {stimulus_kind(design).largest_cm:g} cm."
        page.figure("stimuli", sheet(design), caption)
    except CatwarpError as error:
        page.banners.append(f"Models can sit this design, but people cannot. {error}")
    page.table("items", item_overview(design), "The items. Models see the coordinates.")
    return page


def search_page(search: DesignSearch) -> Page:
    notice = f"Simulated data: {FINAL_RUNS} fresh participants of each model for each candidate."
    page = Page(search.design.description, [*search.cautions, notice])
    caption = "Disagreement is the RMS difference between the models' test probabilities; blocks is a median."
    page.table("candidates", search.candidates, caption)
    show_structure(page, "structure", search.design)
    caption = "The chosen design; its critical items are where the models differ most."
    show_grids(page, "grids", search.design, search.grids, caption)
    return page
