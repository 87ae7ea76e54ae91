"""A methods paragraph, written only from what was recorded."""

from collections.abc import Iterable, Mapping

from catwarp import __version__
from catwarp.analysis.bootstrap import RESAMPLES
from catwarp.analysis.groups import GroupInfo
from catwarp.analysis.procedure import Procedure
from catwarp.data.records import software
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


def group_methods(group: GroupInfo, procedure: Procedure) -> str:
    design = group.design
    sentences = _participants(group, procedure)
    sentences.append(
        f"There were {len(design.items)} items on the dimensions {', '.join(design.dimension_names)}, of which"
        f" {len(design.item_set.trained)} were trained in the categories {', '.join(design.categories)}."
    )
    if procedure.is_recorded:
        sentences.append(
            f"The procedure was {design.schedule.description}, with items in a fresh random order each time and"
            f" {_when_feedback_came(design)}."
        )
    else:
        sentences.append("Not all of these data carry a record of their procedure, so it is not described here.")
    if procedure.runs:
        sentences += _apparatus(procedure)
    if procedure.n_reached_criterion is not None:
        sentences.append(
            f"{procedure.n_reached_criterion} reached the criterion; training took a median of"
            f" {procedure.median_training_blocks:g} blocks."
        )
    return " ".join(sentences)


def _when_feedback_came(design: Design) -> str:
    teaching = dict.fromkeys(phase.kind for phase in design.phases if phase.teaches)
    return f"feedback in {' and '.join(teaching)} only" if teaching else "no feedback"


def _participants(group: GroupInfo, procedure: Procedure) -> list[str]:
    design = group.design
    who = f"simulated participants ({group.source})" if is_simulated(group.source) else "participants"
    credit = f" ({design.source})" if design.source else ""
    sentences = [f"We analysed {group.size} {who} in the design {design.name}{credit}."]
    if procedure.n_excluded:
        reasons = "; ".join(f"{reason}: {count}" for reason, count in procedure.excluded_by_reason.items())
        sentences.append(f"A further {procedure.n_excluded} were excluded ({reasons}).")
    return sentences


def _apparatus(procedure: Procedure) -> list[str]:
    designs = procedure.session_designs
    runs = procedure.runs
    stimuli = _any_of(stimulus_kind(design).description for design in designs)
    screens = _any_of(run.screen.resolution if run.screen else "unknown" for run in runs)
    keys = _any_of("/".join(response_keys(design)).upper() for design in designs)
    feedback = _any_of(f"{design.timing.feedback:g}" for design in designs)
    blank = _any_of(f"{design.timing.blank:g}" for design in designs)
    catwarp = _any_of(run.software.get("catwarp") or "of unknown version" for run in runs)
    psychopy = _any_of(run.software.get("psychopy") or "of unknown version" for run in runs)
    sentences = [
        f"The stimuli were {stimuli}, shown on white at {screens} pixels.",
        f"Responses were self-paced, on the keys {keys}.",
        f"Feedback was set to {feedback} s, and the blank between trials to {blank} s.",
        f"Sessions ran on catwarp {catwarp} with PsychoPy {psychopy} (Peirce et al., 2019).",
    ]
    if procedure.n_resumed:
        sentences.append(f"{procedure.n_resumed} of them were interrupted and resumed.")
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
