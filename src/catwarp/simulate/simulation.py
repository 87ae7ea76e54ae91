"""Any number of simulated participants, in batches, with their tables."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catwarp.errors import check_range
from catwarp.experiment.design import Design
from catwarp.experiment.design_file import DesignLike, load_design
from catwarp.experiment.protocol import Outcome
from catwarp.experiment.randomness import checked_seed
from catwarp.experiment.records import new_record
from catwarp.files import Output, PathLike, to_json
from catwarp.simulate.model import Model, ModelLike, load_model
from catwarp.simulate.participants import (
    final_test_totals,
    grid_table,
    participant_ids,
    run_cohort,
    shares,
    trial_table,
)
from catwarp.simulate.workers import Workers

MOST_PARTICIPANTS = 10_000_000
MOST_ROWS_IN_MEMORY = 50_000_000


def _batch(design: Design, model: Model, seed: int, streams: range, trials: str) -> tuple[Outcome, np.ndarray, Any]:
    run = run_cohort(design, model, seed, np.array(streams))
    rows = trial_table(design, seed, run) if trials != "none" else None
    if rows is not None and trials == "text":
        rows = rows.to_csv(index=False, header=streams.start == 0, lineterminator="\n")
    return run.outcome, final_test_totals(design, run), rows


@dataclass(frozen=True)
class Simulation:
    design: Design
    model: Model
    seed: int
    grids: pd.DataFrame  # the mean probability for each item in the final test
    participants: pd.DataFrame
    trials: pd.DataFrame | None  # None if they went to disk, or were not wanted

    def learned(self, stream: int = 0) -> dict[str, np.ndarray]:
        """The memory of one participant, counted from 0, at the end of the session."""
        return run_cohort(self.design, self.model, self.seed, np.array([stream])).cohort.learner(0).learned()


def simulate_participants(
    design: DesignLike,
    model: ModelLike,
    parameters: Mapping[str, Any] | None = None,
    *,
    n: int = 100,
    seed: int | None = None,
    out: PathLike | None = None,
    trials: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Simulation:
    """Run `n` model participants through a design. With `out`, trials stream to disk instead of memory."""
    design, model, seed = load_design(design), load_model(model, parameters), checked_seed(seed)
    values = {name: np.asarray(value).tolist() for name, value in model.all_values(design).items()}
    longest = design.most_trials("training") + design.most_trials("test")
    in_memory = trials and out is None
    check_range("n", n, 1, MOST_ROWS_IN_MEMORY // longest if in_memory else MOST_PARTICIPANTS)
    names = ("trials.csv", "trials.json", "grids.csv", "participants.csv")
    output = Output(out, "simulate", *names) if out is not None else None
    workers = Workers(jobs, scheduler, output.folder if output else None)
    # The size of a batch depends on the task alone, so sums are the same for any number of workers.
    size = max(1, (1_500_000 if model.learner.compiled else 50_000) // longest)
    form = "table" if in_memory else "text" if trials else "none"
    tasks = [(design, model, seed, range(start, min(start + size, n)), form) for start in range(0, n, size)]
    outcomes, tables, totals = [], [], np.zeros((len(design.items), len(design.categories)))
    with ExitStack() as stack:
        if output and trials:
            draft = output.folder / ".trials.csv.draft"
            stack.callback(draft.unlink, missing_ok=True)
            file = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
        for outcome, batch_totals, rows in workers.map(_batch, tasks, "Simulating"):
            outcomes.append(outcome)
            totals += batch_totals
            if form == "text":
                file.write(rows)
            elif form == "table":
                tables.append(rows)
        participants = _participant_table(design, model, seed, outcomes)
        grids = grid_table(design, model.name, shares(totals))
        if output:
            output.begin(*names[not trials :])
            if trials:
                file.close()
                draft.replace(output.path("trials.csv"))
            fields = {"source": model.name, "parameters": values, "n": n, "seed": seed, "status": "simulated"}
            output.text("trials.json", to_json(new_record("simulation", design, **fields)))
            output.table("grids.csv", grids)
            participants.to_csv(output.path("participants.csv"), index=False, lineterminator="\n")
    workers.forget()
    in_one = pd.concat(tables, ignore_index=True) if tables else None
    return Simulation(design, model, seed, grids, participants, in_one)


def _participant_table(design: Design, model: Model, seed: int, outcomes: list[Outcome]) -> pd.DataFrame:
    blocks, reached = (np.concatenate(part) for part in zip(*outcomes, strict=True))
    table = {
        "participant": participant_ids(seed, np.arange(len(blocks))),
        "source": model.name,
        "design": design.name,
        "blocks": blocks,
        "reached_criterion": reached if design.has_criterion else None,
    }
    return pd.DataFrame(table)
