"""What designs there are, and what they look like."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, bundled_designs, design_path, load_design
from catwarp.design.design_parts import Phase
from catwarp.plumbing.files import PathLike, read_text, write_new
from catwarp.plumbing.settings import LIMIT_MB

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Path(__file__).parent / "templates"


def describe_phase(phase: Phase, trials: int) -> str:
    blocks = f"{phase.blocks} block{'s' * (phase.blocks > 1)} of {trials * phase.shuffles} trials"
    if not (criterion := phase.criterion):
        return f"{phase.kind} in {blocks}"
    standard = "without error" if criterion.accuracy == 1 else f"at least {criterion.accuracy:.0%} correct"
    needed = f"{criterion.blocks} {'consecutive ' * criterion.consecutive}block{'s' * (criterion.blocks > 1)}"
    return f"training until {needed} {standard}, in at most {blocks}"


def describe_phases(design: Design) -> str:
    phases = zip(design.phases, design.pools, strict=True)
    return "; then ".join(describe_phase(phase, len(pool)) for phase, pool in phases)


def list_designs(design: DesignLike | None = None) -> pd.DataFrame:
    """A row for each bundled design, or for the one given."""
    return pd.DataFrame(
        {
            "design": each.name,
            "description": each.description,
            "structure": f"{len(each.items)} items on {', '.join(each.dimension_names)}; {describe_phases(each)}",
            "source": each.source,
        }
        for each in map(load_design, bundled_designs() if design is None else [design])
    )


def copy_design(design: PathLike | None, to: PathLike) -> Path:
    """Copy a design to edit; for None, a template that explains every key."""
    return write_new(to, read_text(design_path(design) if design else TEMPLATES / "design.toml", LIMIT_MB))


def stimulus_sheet(design: DesignLike) -> "Figure":
    """Every item as participants see it, to one scale."""
    from catwarp.reports.stimulus_sheet import draw_sheet

    design = load_design(design)
    stimuli = [design.stimulus(item) for item in range(len(design.items))]
    captions = [" · ".join(filter(None, (item.name, item.category, item.mark))) for item in design.items]
    across = len(design.dimensions[-1].levels)
    columns = across if 4 <= across <= 16 else min(len(stimuli), max(4, round(len(stimuli) ** 0.5)))
    return draw_sheet(stimuli, captions, columns, design.largest_cm)
