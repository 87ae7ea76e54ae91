"""Any number of simulated participants, in batches, with their tables."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catwarp.data.records import new_record
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.protocol import Outcome
from catwarp.design.randomness import checked_seed
from catwarp.errors import check_range
from catwarp.models.model import Model, ModelLike, load_model
from catwarp.models.scale import warn_of_scale
from catwarp.plumbing.files import PathLike, to_json
from catwarp.plumbing.output import Output, open_output
from catwarp.plumbing.workers import Workers
from catwarp.simulate.cohort_run import (
    final_test_totals,
    grid_table,
    participant_ids,
    run_cohort,
    shares,
    trial_table,
)

MAX_PARTICIPANTS = 10_000_000
MAX_ROWS_IN_MEMORY = 50_000_000
FILES = ("trials.csv", "trials.json", "grids.csv", "participants.csv")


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
    check_range("n", n, 1, MAX_ROWS_IN_MEMORY // longest if in_memory else MAX_PARTICIPANTS)
    warn_of_scale([design], model)
    # The size of a batch depends on the task alone, so sums are the same for any number of workers.
    size = max(1, (1_500_000 if model.learner.compiled else 50_000) // longest)
    form = "table" if in_memory else "text" if trials else "none"
    tasks = [(design, model, seed, range(start, min(start + size, n)), form) for start in range(0, n, size)]
    with open_output(out, "simulate", *FILES) as output:
        workers = Workers(jobs, scheduler, output)
        trial_file = output.draft("trials.csv") if output and trials else None
        outcomes, totals, table = _gathered(workers.map(_batch, tasks, "Simulating"), trial_file)
        participants = _participant_table(design, model, seed, outcomes)
        result = Simulation(design, model, seed, grid_table(design, model.name, shares(totals)), participants, table)
        if output:
            _save(result, values, output)
        workers.forget()
    return result


def _gathered(
    batches: Iterable[tuple[Outcome, np.ndarray, Any]], trial_file: Path | None
) -> tuple[list[Outcome], Any, pd.DataFrame | None]:
    """The outcomes, the summed test probabilities, and the trials unless they go to `trial_file`."""
    outcomes, tables = [], []
    totals: Any = 0.0
    with trial_file.open("w", encoding="utf-8", newline="") if trial_file else nullcontext() as file:
        for outcome, batch_totals, rows in batches:
            outcomes.append(outcome)
            totals += batch_totals
            if file:
                file.write(rows)
            elif rows is not None:
                tables.append(rows)
    return outcomes, totals, pd.concat(tables, ignore_index=True) if tables else None


def _save(result: Simulation, parameters: dict[str, Any], output: Output) -> None:
    fields = {"source": result.model.name, "parameters": parameters, "n": len(result.participants)}
    record = new_record("simulation", result.design, **fields, seed=result.seed, status="simulated")
    output.text("trials.json", to_json(record))
    output.table("grids.csv", result.grids)
    result.participants.to_csv(output.draft("participants.csv"), index=False, lineterminator="\n")
    output.publish()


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
