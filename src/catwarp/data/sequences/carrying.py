"""Puts an earlier task's trials before a later one's, so that a model meets the second with its memory of the first."""

from dataclasses import replace

import numpy as np

from catwarp.data.sequences.sequence import Episode, TrialSequence
from catwarp.design.design import Design
from catwarp.design.items.item_set import NONE, ItemSet


def remembered_in(design: Design, earlier: TrialSequence) -> Episode:
    """All that a model has met by the end of an earlier sequence, with the categories as this design numbers them."""
    return earlier.episodes[-1].relabelled(np.array([*map(design.categories.index, earlier.design.categories)]))


def carried_on(earlier: TrialSequence, sequence: TrialSequence) -> TrialSequence:
    before = remembered_in(sequence.design, earlier)
    own, *others = sequence.episodes
    item_set, new_rows = joined_items(before.item_set, own.item_set)
    episode = Episode(
        item_set=item_set,
        items=np.concatenate([before.items, new_rows[own.items]]),
        feedback=np.concatenate([before.feedback, own.feedback]),
        labels=np.concatenate([before.labels, own.labels]),
        responses=np.concatenate([before.responses, own.responses]),
        outcomes=np.concatenate([before.outcomes, own.outcomes]),
        places_in_episode=own.places_in_episode + len(before.items),
        places_in_sequence=own.places_in_sequence,
        memory=own.memory,
    )
    if before.other_tasks or own.other_tasks:
        later = own.tasks._replace(completions=np.append(new_rows, NONE)[own.tasks.completions])
        episode = episode._replace(other_tasks=before.tasks.followed_by(later))
    return sequence._replace(episodes=[episode, *others], remembers=earlier.design.name)


def joined_items(first: ItemSet, second: ItemSet) -> tuple[ItemSet, np.ndarray]:
    """The first's items and then the second's others, and the row that each of the second's has among them."""
    row_at = {tuple(point): row for row, point in enumerate(first.coordinates.tolist())}
    rows = np.array([row_at.get(tuple(point), NONE) for point in second.coordinates.tolist()])
    is_new = rows == NONE
    rows[is_new] = len(first) + np.arange(is_new.sum())
    joined = ItemSet.unlabelled(
        np.concatenate([first.names, second.names[is_new]]),
        first.dimension_names,
        np.concatenate([first.levels, second.levels[is_new]]),
        np.concatenate([first.coordinates, second.coordinates[is_new]]),
    )
    return replace(joined, trained=np.union1d(first.trained, rows[second.trained])), rows
