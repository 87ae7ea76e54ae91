"""A methods paragraph, written only from what was recorded."""

from collections.abc import Iterable, Mapping

import numpy as np

from catwarp import __version__
from catwarp.analysis.groups import Group, is_simulated
from catwarp.analysis.statistics import RESAMPLES
from catwarp.data.dataset import Data
from catwarp.data.records import Record, software
from catwarp.design.catalogue import describe_phases
from catwarp.design.design import Design


def _each(values: Iterable[object]) -> str:
    return " or ".join(sorted({str(value) for value in values}))


def methods(group: Group, data: Data) -> str:
    design, source, records = group.design, group.key["data"], [data.record(each) for each in group.sequences]
    who = f"simulated participants ({source})" if is_simulated(source) else "participants"
    excluded = data.excluded[
        (data.excluded[["design", "source", "condition"]] == [design.name, source, group.key["condition"]]).all(axis=1)
    ]
    reasons = excluded["reason"].str.replace(r" \(.*?\)", "", regex=True).value_counts()
    because = "; ".join(f"{reason}: {count}" for reason, count in reasons.items())
    sentences = [
        f"We analysed {len(records)} {who} in the design {design.name}" + f" ({design.source})" * bool(design.source),
        f"A further {len(excluded)} were excluded ({because})" * bool(len(excluded)),
        (
            f"There were {len(design.items)} items on the dimensions {', '.join(design.dimension_names)}, "
            f"of which {len(design.trained)} were trained in the categories {', '.join(design.categories)}"
        ),
    ]
    if all(record.get("catwarp") in ("session", "simulation") for record in records):
        sentences.append(
            f"The procedure was {describe_phases(design)}, with items in a fresh random order each time and"
            " feedback in training only"
        )
    else:
        sentences.append("Not all of these data carry a record of their procedure, so it is not described here")
    if sessions := [record for record in records if record.get("catwarp") == "session"]:
        sentences += _apparatus(sessions)
    if not np.isnan(group.reached).all():
        sentences.append(
            f"{np.sum(group.reached == 1)} reached the criterion; training took a median of"
            f" {np.median(group.blocks):g} blocks"
        )
    return ". ".join(filter(None, sentences)) + "."


def _apparatus(sessions: list[Record]) -> list[str]:
    distinct = {str(record["design"]): record["design"] for record in sessions}
    designs = [Design.parse(each, "A session's record") for each in distinct.values()]
    runs = [run for record in sessions for run in record["runs"]]
    sizes = _each(
        (
            f"images of {each.largest_cm:g} cm"
            if each.items[0].image
            else f"outline squares of {min(each.stimuli.square_size):g} to {each.largest_cm:g} cm with a vertical line"
        )
        for each in designs
    )
    screens = _each("{}×{}".format(*run["screen"]["pixels"]) for run in runs)
    resumed = sum(len(record["runs"]) > 1 for record in sessions)
    return [
        f"The stimuli were {sizes}, shown on white at {screens} pixels",
        f"Responses were self-paced, on the keys {_each('/'.join(each.response_keys).upper() for each in designs)}",
        (
            f"Feedback was set to {_each(f'{each.timing.feedback:g}' for each in designs)} s, and the blank"
            f" between trials to {_each(f'{each.timing.blank:g}' for each in designs)} s"
        ),
        (
            f"Sessions ran on catwarp {_each(run['software']['catwarp'] for run in runs)} with PsychoPy"
            f" {_each(run['software'].get('psychopy', 'of unknown version') for run in runs)} (Peirce et al.,"
            " 2019)"
        ),
        f"{resumed} of them were interrupted and resumed" * bool(resumed),
    ]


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


REFERENCES = [
    (
        "Aha, D. W., & Goldstone, R. L. (1992). Concept learning and flexible weighting. Proceedings of the"
        " Fourteenth Annual Conference of the Cognitive Science Society."
    ),
    "Peirce, J., et al. (2019). PsychoPy2: Experiments in behavior made easy. Behavior Research Methods, 51, 195–203.",
]
