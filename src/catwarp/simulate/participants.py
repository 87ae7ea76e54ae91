"""Simulated participants, who sit the same protocol as people."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.errors import check_range
from catwarp.experiment.design import Design, DesignLike, load_design
from catwarp.experiment.protocol import Block, Outcome, run_protocol
from catwarp.experiment.randomness import RESPONSES, checked_seed, sampled
from catwarp.experiment.records import new_record
from catwarp.files import Output, PathLike, to_json
from catwarp.simulate.cohort import Cohort
from catwarp.simulate.model import Model, ModelLike, load_model
from catwarp.simulate.responding import only_the_best
from catwarp.simulate.workers import Workers

MOST_PARTICIPANTS = 10_000_000
MOST_ROWS_IN_MEMORY = 50_000_000


class Answered(NamedTuple):
    block: Block
    responses: np.ndarray
    p: np.ndarray


class Run(NamedTuple):
    """One cohort's way through a design."""

    cohort: Cohort
    outcome: Outcome
    blocks: list[Answered]


def run_cohort(design: Design, model: Model, seed: int, streams: np.ndarray) -> Run:
    cohort = Cohort(model, design, seed, streams, design.trained, design.most_trials("training"))
    blocks = []

    def answer(block: Block) -> np.ndarray:
        p = cohort.probabilities(block.members, block.trials_done, block.items, block.feedback)
        chances = only_the_best(p) if block.phase.model_answers == "best" else p
        responses = sampled(chances, seed, RESPONSES, streams[block.members], block.trials_done)
        blocks.append(Answered(block, responses, p))
        return responses

    return Run(cohort, run_protocol(design, seed, streams, answer), blocks)


def final_test(run: Run) -> list[Answered]:
    """The blocks that follow all training. Everyone sits them."""
    return list(takewhile(lambda each: each.block.phase.kind == "test", reversed(run.blocks)))


def final_test_totals(design: Design, run: Run) -> np.ndarray:
    """(item, category): summed probabilities."""
    totals = np.zeros((len(design.items), len(design.categories)))
    for block, _, p in final_test(run):
        for k in range(p.shape[2]):
            totals[:, k] += np.bincount(block.items.ravel(), p[:, :, k].ravel(), len(totals))
    return totals


def final_test_counts(design: Design, run: Run) -> np.ndarray:
    """(participant, item, category): responses."""
    counts = np.zeros((len(run.cohort.streams), len(design.items), len(design.categories)))
    for block, responses, _ in final_test(run):
        np.add.at(counts, (block.members[:, None], block.items, responses), 1)
    return counts


def mean_grid(design: Design, model: Model, seed: int, n: int) -> np.ndarray:
    """(item, category): the mean probability in the final test of `n` participants."""
    return shares(final_test_totals(design, run_cohort(design, model, seed, np.arange(n))))


def mean_errors(design: Design, model: Model, seed: int, n: int) -> np.ndarray:
    """For each training block, the mean of 1 − P(correct). Whoever has reached criterion counts as error-free."""
    totals = np.zeros(sum(phase.blocks for phase in design.phases if phase.kind == "training"))
    for block, _, p in run_cohort(design, model, seed, np.arange(n)).blocks:
        if block.phase.kind == "training":
            right = np.take_along_axis(p, design.item_categories[block.items][..., None], axis=2)
            totals += np.bincount(block.number - 1, 1 - right.mean(axis=(1, 2)), len(totals))
    return totals / n


def shares(totals: np.ndarray) -> np.ndarray:
    """Each row as proportions; NaN for an item that was not tested."""
    with np.errstate(invalid="ignore"):
        return totals / totals.sum(axis=-1, keepdims=True)


def grid_table(design: Design, source: str, p: np.ndarray) -> pd.DataFrame:
    """A row for each tested item, from probabilities of shape (item, category)."""
    levels = dict(zip(design.dimension_names, design.levels.T, strict=True))
    chances = {f"p_{category}": p[:, k] for k, category in enumerate(design.categories)}
    return pd.DataFrame({"design": design.name, "source": source} | levels | chances).dropna()


def participant_ids(seed: int, streams: np.ndarray) -> list[str]:
    return [f"sim{seed}-{stream + 1}" for stream in streams.tolist()]


def trial_table(design: Design, seed: int, run: Run) -> pd.DataFrame:
    def column(values: Any) -> np.ndarray:
        parts = [np.broadcast_to(values(each.block), each.responses.shape).ravel() for each in run.blocks]
        return np.concatenate(parts)

    member = column(lambda block: block.members[:, None])
    items, stage = column(lambda block: block.items), column(lambda block: block.stage)
    response = np.concatenate([each.responses.ravel() for each in run.blocks])
    p = np.concatenate([each.p.reshape(-1, len(design.categories)) for each in run.blocks])
    names, category = np.array([*design.categories, ""], dtype=object), design.item_categories[items]
    table = {
        "participant": np.array(participant_ids(seed, run.cohort.streams), dtype=object)[member],
        "source": run.cohort.model.name,
        "design": design.name,
        "condition": design.name,
        "phase": np.array([phase.kind for phase in design.phases], dtype=object)[stage - 1],
        "stage": stage,
        "block": column(lambda block: block.number[:, None]),
        "trial": column(lambda block: block.trials_done[:, None] + np.arange(block.items.shape[1]) + 1),
        "item": np.array([item.name for item in design.items], dtype=object)[items],
        **dict(zip(design.dimension_names, design.levels[items].T, strict=True)),
        "category": names[category],
        "response": names[response],
        "correct": pd.arrays.IntegerArray((response == category).astype(np.int64), category < 0),
        "feedback": names[column(lambda block: block.feedback)],
        "rt": np.nan,
        **{f"p_{name}": p[:, k] for k, name in enumerate(design.categories)},
        "seed": seed,
        "stream": run.cohort.streams[member],
    }
    return pd.DataFrame(table).iloc[np.argsort(member, kind="stable")].reset_index(drop=True)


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
    return Simulation(
        design, model, seed, grids, participants, pd.concat(tables, ignore_index=True) if tables else None
    )


def _participant_table(design: Design, model: Model, seed: int, outcomes: list[Outcome]) -> pd.DataFrame:
    blocks, reached = (np.concatenate(part) for part in zip(*outcomes, strict=True))
    has_criterion = any(phase.criterion for phase in design.phases)
    table = {
        "participant": participant_ids(seed, np.arange(len(blocks))),
        "source": model.name,
        "design": design.name,
        "blocks": blocks,
        "reached_criterion": reached if has_criterion else None,
    }
    return pd.DataFrame(table)
