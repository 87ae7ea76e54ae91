"""A part of a sequence, such as its second session. A model still goes through all that came before it."""

import numpy as np

from catwarp.data.sequences.sequence import TrialSequence


def piece_of(sequence: TrialSequence, is_kept: np.ndarray, condition: str) -> TrialSequence:
    """The chosen trials, as a sequence in a condition of their own."""
    by_trial = {
        name: values[is_kept]
        for name, values in sequence._asdict().items()
        if isinstance(values, np.ndarray) and name != "relabelling"
    }
    new_places = np.cumsum(is_kept) - 1
    episodes = []
    for episode in sequence.episodes:
        own = is_kept[episode.places_in_sequence]
        if own.any():
            in_episode, in_sequence = episode.places_in_episode[own], new_places[episode.places_in_sequence[own]]
            episodes.append(episode._replace(places_in_episode=in_episode, places_in_sequence=in_sequence))
    first_trial = sequence.first_trial + int(np.argmax(is_kept))
    return sequence._replace(**by_trial, condition=condition, episodes=episodes, first_trial=first_trial)
