"""The columns of the trial table. A design adds one for each dimension, and a model p_A, p_B and so on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from catwarp.design.items.item_set import Dimension
from catwarp.design.phases.kinds import TRIAL_KINDS
from catwarp.stimuli import FEATURES
from catwarp.stimuli.cues import CUE
from catwarp.wording import joined

if TYPE_CHECKING:
    from catwarp.design.design import Design

COLUMNS = {
    "participant": "The participant's ID",
    "source": "human; or, for simulated data, the model's name or robot",
    "design": "The design's name",
    "condition": "The trial's condition; the design's name if there is none",
    "phase": joined(TRIAL_KINDS, conjunction="or"),
    "stage": "Which of the design's phases this is, from 1",
    "block": "The block, counted from 1 through all training or all testing",
    "trial": "The place among all of the participant's trials",
    "item": "The item's name",
    "category": "The item's category; empty if it has none",
    "response": "The category chosen; empty if none",
    "correct": "1 if the response is the item's category, 0 if not or if too slow; otherwise empty",
    "feedback": "The category shown as feedback; empty if none",
    "rt": "Seconds from the flip that showed the stimulus to the key press",
    "key": "The key pressed, or that of the button clicked",
    "run": "1, plus the number of times that the session had been resumed",
    "onset": "Seconds from the start of this run to the stimulus",
    "feedback_before": "Seconds for which the previous trial's feedback really showed",
    "blank_before": "Seconds for which the blank before the stimulus really lasted",
    "dropped_frames": "Frames dropped from the previous response to this one",
    "interrupted": "1 if Escape hid the stimulus and it was shown again, so that rt is of a later look",
    "seed": "The seed of the order of trials, and of a model's random choices",
    "stream": "Which of that seed's participants this is; 0 for a person",
}
# Only a design that needs one of these has it. In any other, a column of such a name is the lab's own.
OPTIONAL_COLUMNS = {
    "draw": "The name of the draw that the item came from",
    "words": "The cues' words, from the top of the list down",
    "timed_out": "1 if the deadline passed without a response, 0 if not",
    "confidence": "The rating of confidence in the response, from 1",
    "confidence_rt": "Seconds from the flip that showed the question of confidence to the key press",
    **{name: meaning for kind in TRIAL_KINDS.values() for name, meaning in kind.columns.items()},
    "told": "1 if the participant was told that the response was right, 0 if wrong",
    "points": "The points that the response earned",
    "clicked": "1 if the response was a click on a button, 0 if it was a key press",
    "fixation_before": "Seconds for which the fixation cross really showed",
    "stimulus_duration": "Seconds for which the stimulus really showed",
    "feedback_delay": "Seconds that really passed from the choice to the flip that showed its feedback",
}
# What an import may add. They are apart from COLUMNS, because a design's dimension may have such a name.
IMPORTED_COLUMNS = {
    "session": "Which of the participant's sessions this is",
    "told": OPTIONAL_COLUMNS["told"],
    "other_response": "1 if there was a response, but it was no category, or only whether it was right is known",
    "model_memory": "A model has one memory for all of a participant's trials with the same number",
}
# Of the table with a row for each participant, to which each question adds one.
PARTICIPANT_COLUMNS = (
    *("participant", "source", "design", "condition", "trials", "blocks", "reached_criterion", "status", "strategy"),
    *("comprehension_tries", "comprehension_passed", "attention_checks", "attention_failed", "points", "bonus"),
)
# What it gains in a study in which a person sits several conditions, besides a column for each factor.
TASK_COLUMNS = {
    "order": "The person's order of tasks, with a letter for each in the order of the study file",
    "position": "The place of this task among the person's, from 1",
    "session": "The session in which it came, from 1",
}
UNRECORDED = "unrecorded"  # the item of an imported trial whose files do not name its stimulus
LEADING_COLUMNS = ("participant", "source", "design", "condition", "phase", "stage", "block", "trial", "item")


def columns_of(design: "Design") -> list[str]:
    """The columns of this design's trial table, in the order in which catwarp writes them."""
    *others, seed, stream = (name for name in COLUMNS if name not in LEADING_COLUMNS)
    return [*LEADING_COLUMNS, *design.dimension_names, *others, *optional_columns(design), seed, stream]


def optional_columns(design: "Design") -> dict[str, str]:
    """The optional columns that this design has, with their meanings."""
    phases = design.trial_phases
    timings = [design.timing_in(phase) for phase in phases]
    rates_confidence = any(phase.confidence for phase in phases)
    is_needed = {
        "draw": bool(design.draws),
        "words": any(dimension.feature == CUE for dimension in design.dimensions),
        "timed_out": any(timing.deadline for timing in timings),
        "confidence": rates_confidence,
        "confidence_rt": rates_confidence,
        **{name: True for phase in phases for name in phase.task.columns},
        "told": any(phase.gives_feedback and phase.own_settings & {"feedback", "feedback_share"} for phase in phases),
        "points": any(phase.gives_points for phase in phases),
        "clicked": design.buttons,
        "fixation_before": any(timing.fixation for timing in timings),
        "stimulus_duration": any(timing.stimulus or timing.deadline for timing in timings),
        "feedback_delay": rates_confidence or any(timing.feedback_delay for timing in timings),
    }
    shown = {
        name: f"The {dimension.feature} that showed {dimension.name}, in the unit that it has under [stimuli]"
        for name, dimension in shown_columns(design).items()
    }
    return shown | {name: meaning for name, meaning in OPTIONAL_COLUMNS.items() if is_needed.get(name)}


def shown_columns(design: "Design") -> dict[str, Dimension]:
    """The columns for values on the screen: one for each continuous dimension that is mapped onto another range."""
    return {
        f"shown_{dimension.feature}": dimension
        for dimension in design.dimensions
        if dimension.range and dimension.feature in FEATURES and len(getattr(design.stimuli, dimension.feature)) == 2
    }


def probability_columns(categories: Sequence[str]) -> list[str]:
    return [f"p_{category}" for category in categories]
