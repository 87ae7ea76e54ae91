"""The columns of the trial table. A design adds one for each dimension, and a model p_A, p_B and so on."""

from collections.abc import Sequence

from catwarp.design.phases import PHASE_KINDS

COLUMNS = {
    "participant": "The participant's ID",
    "source": "human; or, for simulated data, the model's name or robot",
    "design": "The design's name",
    "condition": "The trial's condition; the design's name if there is none",
    "phase": " or ".join(PHASE_KINDS),
    "stage": "Which of the design's phases this is, from 1",
    "block": "The block, counted from 1 through all training or all testing",
    "trial": "The place among all of the participant's trials",
    "item": "The item's name",
    "category": "The item's category; empty if it has none",
    "response": "The category chosen; empty if none",
    "correct": "1 if the response is the item's category, 0 if not; empty if either is empty",
    "feedback": "The category shown as feedback; empty if none",
    "rt": "Seconds from the flip that showed the stimulus to the key press",
    "key": "The key pressed",
    "run": "1, plus the number of times that the session had been resumed",
    "onset": "Seconds from the start of this run to the stimulus",
    "feedback_before": "Seconds for which the previous trial's feedback really showed",
    "blank_before": "Seconds for which the blank before the stimulus really lasted",
    "dropped_frames": "Frames dropped from the previous response to this one",
    "interrupted": "1 if Escape hid the stimulus and it was shown again, so that rt is of a later look",
    "seed": "The seed of the order of trials, and of a model's random choices",
    "stream": "Which of that seed's participants this is; 0 for a person",
}
# What an import may add. They are apart from COLUMNS, because a design's dimension may have such a name.
IMPORTED_COLUMNS = {
    "session": "Which of the participant's sessions this is",
    "told": "1 if the participant was told that the response was right, 0 if wrong",
    "model_memory": "A model has one memory for all of a participant's trials with the same number",
}
SIMULATED_IN = "simulated_in"  # in the `attrs` of a simulation's DataFrame, which has no record: its design's structure
LEADING_COLUMNS = ("participant", "source", "design", "condition", "phase", "stage", "block", "trial", "item")


def columns_with(dimensions: Sequence[str]) -> list[str]:
    """In the order in which catwarp writes them."""
    others = [name for name in COLUMNS if name not in LEADING_COLUMNS]
    return [*LEADING_COLUMNS, *dimensions, *others]


def probability_columns(categories: Sequence[str]) -> list[str]:
    return [f"p_{category}" for category in categories]
