"""A design as participants and models will meet it."""

import pandas as pd

from catwarp.design.catalogue import describe_phase, stimulus_sheet
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, load_design
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import PathLike
from catwarp.reports import figures
from catwarp.reports.group_sections import FRAMES
from catwarp.reports.page import Page, Report, open_page


def preview_design(design: DesignLike, *, out: PathLike | None = None) -> Report:
    """The phases, the structure, the stimuli and the item table."""
    design = load_design(design)
    with open_page(design.name, "designs", out) as page:
        page.say(design.description)
        page.bullets(describe_phase(phase, len(pool)) for phase, pool in zip(design.phases, design.pools, strict=True))
        show_structure(page, "structure", design)
        try:
            page.figure(
                "stimuli",
                stimulus_sheet(design),
                f"Every stimulus, to one scale; the largest is {design.largest_cm:g} cm.",
            )
        except CatwarpError as error:
            page.banners.append(f"Models can sit this design, but people cannot. {error}")
        table = pd.DataFrame([item.model_dump(exclude={"levels", "coordinates"}) for item in design.items])
        table["feedback"] = [", ".join(f"{name} {p:g}" for name, p in (i.feedback or {}).items()) for i in design.items]
        for place, name in enumerate(design.dimension_names):
            table[name], table[f"{name}_coordinate"] = design.levels[:, place], design.coordinates[:, place]
        page.table("items", table, "The items. Models see the coordinates.")
        return page.finish()


def show_structure(page: Page, name: str, design: Design) -> None:
    if figures.is_grid(design):
        page.figure(name, figures.structure(design), f"The structure. {FRAMES}")
