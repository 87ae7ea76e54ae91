"""Simulated participants, who sit the same protocol as people."""

from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.protocol import Block, Outcome, run_protocol
from catwarp.design.randomness import RESPONSES, sampled
from catwarp.models.cohort import Cohort
from catwarp.models.model import Model
from catwarp.models.responding import only_the_best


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
    totals = np.zeros(design.most_training_blocks)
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
    chances = {f"p_{category}": p[:, k] for k, category in enumerate(design.categories)}
    return pd.DataFrame({"design": design.name, "source": source} | design.level_columns() | chances).dropna()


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
    category = design.item_categories[items]
    table = {
        "participant": np.array(participant_ids(seed, run.cohort.streams), dtype=object)[member],
        "source": run.cohort.model.name,
        "design": design.name,
        "condition": design.name,
        "phase": np.array([phase.kind for phase in design.phases], dtype=object)[stage - 1],
        "stage": stage,
        "block": column(lambda block: block.number[:, None]),
        "trial": column(lambda block: block.trials_done[:, None] + np.arange(block.items.shape[1]) + 1),
        "item": design.item_names[items],
        **design.level_columns(items),
        "category": design.category_names(category),
        "response": design.category_names(response),
        "correct": pd.arrays.IntegerArray((response == category).astype(np.int64), category < 0),
        "feedback": design.category_names(column(lambda block: block.feedback)),
        "rt": np.nan,
        **{f"p_{name}": p[:, k] for k, name in enumerate(design.categories)},
        "seed": seed,
        "stream": run.cohort.streams[member],
    }
    return pd.DataFrame(table).iloc[np.argsort(member, kind="stable")].reset_index(drop=True)
