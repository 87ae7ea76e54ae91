"""A model on a participant's recorded sequence. It never reruns the criterion."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from catwarp.data.dataset import Data, DataLike, read_data
from catwarp.data.sequences.retention import retention_notes
from catwarp.data.sequences.sequence import Episode, TrialSequence
from catwarp.design.columns import probability_columns
from catwarp.design.design_file import Designs
from catwarp.design.items import NONE
from catwarp.design.protocol import COHORT_OF_ONE
from catwarp.errors import CatwarpError, warn
from catwarp.models.cohort import Cohort
from catwarp.models.loading import ModelLike, load_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName
from catwarp.models.suitability import suitability_cautions
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.output import check_result_file, save_result
from catwarp.plumbing.table_writing import to_csv

FROM_THE_START = np.zeros(1, np.int64)
REPLAYS_KEPT = 16
STARTS_AVERAGED = 200
MAX_DISTANCES_OF_A_PERSON = 150_000_000  # a learner's table of them then takes 1.2 GB


class Replay:
    """One participant's sequence, prepared once for any number of parameter values."""

    def __init__(self, sequence: TrialSequence, model: Model) -> None:
        self.design = sequence.design
        self.shape = len(sequence.items), len(sequence.design.categories)
        self.episodes = [
            (episode, cohort_for(episode, sequence, model, sequence.seed, np.array([sequence.stream])))
            for episode in sequence.episodes
        ]
        self._recent: dict[Hashable, np.ndarray] = {}

    def probabilities(self, model: Model) -> np.ndarray:
        """(trial, category), before each trial's feedback."""
        settings = model.learners_settings
        if settings not in self._recent:  # a search often changes only the responding, or only another condition
            if len(self._recent) == REPLAYS_KEPT:
                del self._recent[next(iter(self._recent))]
            self._recent[settings] = self._log_evidence(model)
        return model.responding(self.design).probabilities(self._recent[settings][None].copy())[0]

    def _log_evidence(self, model: Model) -> np.ndarray:
        evidence = np.empty(self.shape)
        for episode, cohort in self.episodes:
            cohort.restart(model)
            in_episode = cohort.log_evidence(COHORT_OF_ONE, FROM_THE_START, episode.items[None], episode.feedback[None])
            evidence[episode.places_in_sequence] = in_episode[0].take(episode.places_in_episode, axis=0)
        return evidence


def cohort_for(
    episode: Episode, sequence: TrialSequence, model: Model, seed: int, participant_numbers: np.ndarray
) -> Cohort:
    design = sequence.design
    # Another lab's data may have feedback on items that the design does not train.
    taught_items = episode.items[episode.feedback != NONE]
    item_set = replace(episode.item_set, trained=np.union1d(episode.item_set.trained, taught_items))
    capacity = len(taught_items)
    if model.is_random and not design.own_items:
        # As in a simulation, since `start` may draw a number for each place in its memory.
        capacity = max(capacity, design.schedule.max_training_trials)
    return Cohort(model, design, item_set, seed, participant_numbers, capacity)


def require_data_for_models(data: Data) -> list[str]:
    """Refuse data that no model can be run on. Returns what the user should know of a model's memory in them."""
    for sequence in data.sequences:
        if not sequence.design.dimensions:
            raise CatwarpError(
                f"The stimuli of {sequence.design.name} have no coordinates. A model answers by how similar a stimulus"
                " is to earlier ones, so it needs them. Import the data again with [dimensions], from their own columns"
                " or from a stimulus_table; or ask for a report without models."
            )
        for episode in sequence.episodes:
            stimuli = episode.item_set
            if stimuli.coordinates.size * len(stimuli.trained) > MAX_DISTANCES_OF_A_PERSON:
                raise CatwarpError(
                    f"{sequence.participant} met {len(stimuli):,} different stimuli, and stimuli × trained stimuli ×"
                    f" dimensions is past the models' limit of {MAX_DISTANCES_OF_A_PERSON:,}. Import fewer of their"
                    " sessions, or round the coordinates."
                )
    return list(retention_notes(data.sequences, data.records, data.excluded))


def replay(sequence: TrialSequence, model: Model) -> np.ndarray:
    """(trial, category). If the model's participants differ from the start, a person could be any of them."""
    as_seeded = Replay(sequence, model)
    if sequence.source == model.name or all(cohort.all_start_alike for _, cohort in as_seeded.episodes):
        return as_seeded.probabilities(model)
    return _mean_of_many_starts(sequence, model)


def _mean_of_many_starts(sequence: TrialSequence, model: Model) -> np.ndarray:
    everyone = np.arange(STARTS_AVERAGED)
    mean = np.empty((len(sequence.items), len(sequence.design.categories)))
    for episode in sequence.episodes:
        items, feedback = (np.tile(each, (len(everyone), 1)) for each in (episode.items, episode.feedback))
        cohort = cohort_for(episode, sequence, model, sequence.seed, everyone)
        p = cohort.probabilities(everyone, np.zeros_like(everyone), items, feedback)
        mean[episode.places_in_sequence] = p.mean(axis=0)[episode.places_in_episode]
    return mean


def predict(
    data: DataLike,
    model: ModelLike,
    parameters: ByName | None = None,
    *,
    design: Designs | None = None,
    study: PathLike | None = None,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """Show a model each participant's own trials, and note what it would have answered.

    Args:
        data: Trial tables, as for `read_data`. They need no responses.
        model: A model, its name or its file.
        parameters: Values to set, such as `{"c": 5}`. The others are at their defaults.
        design: The design of any table that has no record, as for `read_data`.
        study: The study file with the exclusion rules, as for `read_data`.
        out: A CSV file to write the result to.

    Returns:
        The trials, with a column `model` and its probabilities before each feedback: `p_A`, `p_B` and so on.

    Example:
        >>> trials = catwarp.simulate_participants("aha-goldstone-1", "gcm-isw", n=2, seed=1).trials
        >>> float(catwarp.predict(trials, "alcove")["p_B"][0])
        0.5
    """
    model = load_model(model, parameters)
    if out is not None:
        tables = [file.path for file in data.reading.files] if isinstance(data, Data) else data
        check_result_file(Path(out), "predict", reads=[tables])
    data = read_data(data, design, study=study)
    warn(require_data_for_models(data) + suitability_cautions(data.stimuli, model))
    categories = [category for each in data.designs.values() for category in each.categories]
    columns = {name: np.full(len(data.trials), np.nan) for name in probability_columns(categories)}
    for sequence in data.sequences:
        for name, p in zip(probability_columns(sequence.design.categories), replay(sequence, model).T, strict=True):
            columns[name][sequence.rows] = np.where(sequence.asks_category, p, np.nan)
    table = data.trials.assign(model=model.name, **columns)
    if out is not None:
        save_result(Path(out), "predict", to_csv(table))
    return table
