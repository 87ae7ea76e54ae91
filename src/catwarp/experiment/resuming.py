"""Where a session stands. Resuming is running the protocol again from its start, with the recorded responses."""

from catwarp.design.items.item_set import NONE
from catwarp.design.materials import Materials, Trial
from catwarp.design.presentation.prompts import Prompts, prompts_by_stage
from catwarp.design.sitting import Sitting
from catwarp.errors import CatwarpError
from catwarp.experiment.session_files import Row, SessionFiles


def sitting_so_far(materials: Materials, files: SessionFiles) -> Sitting:
    """The protocol after the recorded trials. It refuses a table that this design and seed did not produce."""
    sitting = Sitting(materials.design, materials.order_seed)
    prompts = prompts_by_stage(materials.design)
    for number, row in enumerate(files.rows, start=2):
        trial = sitting.due
        choice = _recorded_choice(row, prompts[trial.block.stage]) if trial and _is_of(row, trial, materials) else None
        if choice is None:
            raise CatwarpError(f"{files.table}, row {number} is not what the session wrote. Restore the file.")
        sitting.answer(choice)
    return sitting


def _is_of(row: Row, trial: Trial, materials: Materials) -> bool:
    expected = {"trial": trial.number, "item": materials.item_set.names[trial.item]}
    if materials.design.draws:
        expected |= materials.item_set.level_columns(trial.item)
    return all(str(row.get(name)) == str(value) for name, value in expected.items())


def _recorded_choice(row: Row, prompts: Prompts) -> int | None:
    """The place of the row's answer among the phase's keys, or NONE. It is None if the row cannot be right."""
    column, answers = ("response", prompts.design.categories) if prompts.phase.asks_category else ("key", prompts.keys)
    if row.get(column) in answers:
        return answers.index(str(row[column]))
    may_have_none = not prompts.keys or str(row.get("timed_out")) == "1"
    return NONE if may_have_none and not row["response"] else None
