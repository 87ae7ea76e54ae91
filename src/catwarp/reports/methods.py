"""A methods paragraph, written only from what was recorded."""

from collections.abc import Iterable, Mapping

import pandas as pd

from catwarp import __version__
from catwarp.analysis.bootstrap import RESAMPLES
from catwarp.analysis.groups import GroupInfo
from catwarp.analysis.summary import GroupSummary
from catwarp.data.records import SessionRecord, SimulationRecord, software
from catwarp.data.sequences import is_simulated
from catwarp.design.design import Design
from catwarp.design.presentation import response_keys, stimulus_kind

REFERENCES = [
    (
        "Aha, D. W., & Goldstone, R. L. (1992). Concept learning and flexible weighting. Proceedings of the"
        " Fourteenth Annual Conference of the Cognitive Science Society."
    ),
    "Peirce, J., et al. (2019). PsychoPy2: Experiments in behavior made easy. Behavior Research Methods, 51, 195–203.",
]


def group_methods(group: GroupSummary, excluded: pd.DataFrame) -> str:
    design = group.info.design
    sentences = _participants(group.info, excluded)
    sentences.append(
        f"There were {len(design.items)} items on the dimensions {', '.join(design.dimension_names)}, of which"
        f" {len(design.item_set.trained)} were trained in the categories {', '.join(design.categories)}."
    )
    if all(isinstance(record, SessionRecord | SimulationRecord) for record in group.records):
        sentences.append(
            f"The procedure was {design.schedule.description}, with items in a fresh random order each time and"
            " feedback in training only."
        )
    else:
        sentences.append("Not all of these data carry a record of their procedure, so it is not described here.")
    sessions = [record for record in group.records if isinstance(record, SessionRecord)]
    if sessions:
        sentences += _apparatus(sessions)
    if group.n_reached_criterion is not None:
        sentences.append(
            f"{group.n_reached_criterion} reached the criterion; training took a median of"
            f" {group.median_training_blocks:g} blocks."
        )
    return " ".join(sentences)


def _participants(group: GroupInfo, excluded: pd.DataFrame) -> list[str]:
    design = group.design
    who = f"simulated participants ({group.source})" if is_simulated(group.source) else "participants"
    credit = f" ({design.source})" if design.source else ""
    sentences = [f"We analysed {group.size} {who} in the design {design.name}{credit}."]
    in_group = (excluded[["design", "source", "condition"]] == [design.name, group.source, group.condition]).all(axis=1)
    if in_group.any():
        without_details = excluded["reason"][in_group].str.replace(r" \(.*?\)", "", regex=True)
        reasons = "; ".join(f"{reason}: {count}" for reason, count in without_details.value_counts().items())
        sentences.append(f"A further {in_group.sum()} were excluded ({reasons}).")
    return sentences


def _apparatus(sessions: list[SessionRecord]) -> list[str]:
    """Sessions of one design can differ in looks, keys and timing."""
    distinct = {str(session.design): session.design for session in sessions}
    designs = [Design.parse(content, "A session's record") for content in distinct.values()]
    runs = [run for session in sessions for run in session.runs]
    stimuli = _any_of(stimulus_kind(design).description for design in designs)
    screens = _any_of(run.screen.resolution for run in runs)
    keys = _any_of("/".join(response_keys(design)).upper() for design in designs)
    feedback = _any_of(f"{design.timing.feedback:g}" for design in designs)
    blank = _any_of(f"{design.timing.blank:g}" for design in designs)
    catwarp = _any_of(run.software.get("catwarp", "of unknown version") for run in runs)
    psychopy = _any_of(run.software.get("psychopy", "of unknown version") for run in runs)
    sentences = [
        f"The stimuli were {stimuli}, shown on white at {screens} pixels.",
        f"Responses were self-paced, on the keys {keys}.",
        f"Feedback was set to {feedback} s, and the blank between trials to {blank} s.",
        f"Sessions ran on catwarp {catwarp} with PsychoPy {psychopy} (Peirce et al., 2019).",
    ]
    n_resumed = sum(len(session.runs) > 1 for session in sessions)
    if n_resumed:
        sentences.append(f"{n_resumed} of them were interrupted and resumed.")
    return sentences


def _any_of(texts: Iterable[str]) -> str:
    return " or ".join(sorted(set(texts)))


def analysis_methods(models: Mapping[str, str], seed: int) -> str:
    """`models` describes each model's parameters and source."""
    versions = software()
    replayed = " ".join(f"The model {name} replayed each participant's sequence {how}." for name, how in models.items())
    return (
        f"The analysis used catwarp {__version__} (NumPy {versions['numpy']}, SciPy {versions['scipy']},"
        f" numba {versions['numba']}). Each participant has equal weight in a mean. Intervals come from"
        f" {RESAMPLES:,} bootstrap resamples of participants (seed {seed}); those of correlations are centred"
        f" on the estimate. {replayed}"
    )
