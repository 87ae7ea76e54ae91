"""A methods text for a paper. It says only what was recorded, and square brackets mark what the lab must add."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from catwarp import __version__
from catwarp.analysis.bootstrap import RESAMPLES
from catwarp.analysis.groups import short_names
from catwarp.analysis.procedure import Procedure
from catwarp.analysis.summary import DataSummary, GroupSummary
from catwarp.data.records import software
from catwarp.data.sequences import is_simulated
from catwarp.design.design import Design
from catwarp.design.presentation import response_keys, stimulus_kind
from catwarp.fitting.data_report import DataReport, ReplayedModel
from catwarp.models.parameters import Value
from catwarp.plumbing.wording import counted, joined
from catwarp.reports.references import CITATION, PSYCHOPY, references_for


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[str]


def methods(report: DataReport) -> Methods:
    summary = report.summary
    groups = defaultdict(list)
    for group in summary.groups:
        groups[group.info.design.name, group.info.source].append(group)
    paragraphs = [_participants(summary)]
    paragraphs += [_procedure(each, groups[each.design.name, each.source]) for each in summary.procedures]
    paragraphs.append(_analysis(report))
    paragraphs += [_model(model, report) for model in report.models]

    sources = [each.design.source for each in summary.procedures] + [model.source for model in report.models]
    if any(_ran_in_psychopy(each) for each in summary.procedures):
        sources.append(PSYCHOPY)
    return Methods(paragraphs, references_for(sources))


def _participants(summary: DataSummary) -> str:
    sizes: dict[str, int] = defaultdict(int)
    for group in summary.groups:
        sizes[group.info.source] += group.info.size
    sentences = [f"We analysed {joined(_counted_from(source, size) for source, size in sizes.items())}."]
    if len(summary.groups) > 1:
        names = short_names([group.info for group in summary.groups])
        sentences.append(f"The groups were {joined(f'{name} (n = {group.size})' for group, name in names.items())}.")
    if n_excluded := sum(summary.reasons_for_exclusion.values()):
        reasons = "; ".join(f"{reason}: {count}" for reason, count in summary.reasons_for_exclusion.items())
        sentences.append(f"We excluded {counted(n_excluded, 'further participant')} ({reasons}).")
    if n_unfinished := sum(each.n_unfinished for each in summary.procedures):
        sentences.append(f"The analysis includes {counted(n_unfinished, 'unfinished session')}.")
    return " ".join(sentences)


def _counted_from(source: str, size: int) -> str:
    if is_simulated(source):
        return f"{counted(size, 'simulated participant')} ({source})"
    return counted(size, "participant")


def _procedure(procedure: Procedure, groups: Sequence[GroupSummary]) -> str:
    design = procedure.design
    sentences = _design(design)
    if not procedure.is_recorded:
        sentences.append("[catwarp has no record of how all these data were collected. Describe the procedure here.]")
    else:
        sentences.append(
            f"The phases were {design.schedule.description}. The order of items was random, and"
            f" {_when_feedback_came(design)}."
        )
    if _ran_in_psychopy(procedure):
        sentences += _apparatus(procedure)
    for group in groups:
        sentences += _criterion(group, name_condition=len(groups) > 1)
    return " ".join(sentences)


def _design(design: Design) -> list[str]:
    dimensions = design.dimension_names
    sentences = [
        f"The design {design.name} had {counted(len(design.items), 'item')} on"
        f" {counted(len(dimensions), 'dimension')} ({joined(dimensions)}), with {len(design.item_set.trained)} for"
        f" training. The categories were {joined(design.categories)}."
    ]
    source = design.source.strip().removesuffix(".")
    if CITATION.match(source):
        sentences.append(f"It was based on {source}.")  # and may have been edited since
    elif source:
        sentences.append(f"Its source is given as “{source}”.")
    return sentences


def _when_feedback_came(design: Design) -> str:
    teaching = dict.fromkeys(phase.kind for phase in design.phases if phase.teaches)
    if not teaching:
        return "there was no feedback"
    if all(phase.teaches for phase in design.phases):
        return "feedback followed every response"
    return f"feedback was given only in {joined(teaching)}"


def _ran_in_psychopy(procedure: Procedure) -> bool:
    return procedure.is_recorded and bool(procedure.runs)


def _apparatus(procedure: Procedure) -> list[str]:
    designs = procedure.session_designs
    runs = procedure.runs
    stimuli = _any_of(stimulus_kind(design).description for design in designs)
    screens = _any_of(f"{run.screen.resolution} pixels" if run.screen else "unknown resolution" for run in runs)
    keys = _any_of("/".join(response_keys(design)).upper() for design in designs)
    feedback = _any_of(f"{design.timing.feedback:g}" for design in designs)
    blank = _any_of(f"{design.timing.blank:g}" for design in designs)
    catwarp = _any_of(run.software.get("catwarp") or "of unknown version" for run in runs)
    psychopy = _any_of(run.software.get("psychopy") or "of unknown version" for run in runs)
    sentences = [
        f"The stimuli were {stimuli}, shown on a white screen of {screens}.",
        f"Responses were self-paced, on the keys {keys}.",
        f"The blank between trials was set to {blank} s.",
    ]
    if procedure.design.schedule.training:
        sentences.append(f"Feedback was set to last {feedback} s.")
    sentences.append(f"Sessions ran on catwarp {catwarp} with PsychoPy {psychopy} ({PSYCHOPY}).")
    if procedure.n_resumed:
        sentences.append(f"We resumed {counted(procedure.n_resumed, 'session')} after an interruption.")
    return sentences


def _any_of(texts: Iterable[str]) -> str:
    return " or ".join(sorted(set(texts)))


def _criterion(group: GroupSummary, name_condition: bool) -> list[str]:
    blocks = group.learning.blocks_to_criterion if group.learning else None
    if blocks is None or not blocks.reached + blocks.missed:
        return []
    opening = f"In the condition {group.info.condition}, the" if name_condition else "The"
    sentence = f"{opening} criterion was reached by {blocks.reached} of {counted(blocks.participants, 'participant')}"
    if blocks.reached:
        sentence += f", who trained for a median of {counted(blocks.median, 'block')}"
    return [f"{sentence}."]


def _analysis(report: DataReport) -> str:
    summary = report.summary
    versions = software()
    sentences = [
        f"The analysis used catwarp {__version__} (NumPy {versions['numpy']}, SciPy {versions['scipy']},"
        f" numba {versions['numba']})."
    ]
    if any(group.info.size > 1 for group in summary.groups):
        sentences.append(
            "Each participant had equal weight in a group's means, and their 95% intervals came from"
            f" {RESAMPLES:,} bootstrap resamples of participants (seed {summary.seed})."
        )
        if report.models:
            sentences.append("The intervals of correlations were centred on the estimate.")
    if summary.critical_items.findings:
        sentences.append(
            "On the critical items, we counted the participants who mostly answered as regional weights predict and"
            " those who mostly answered as equal weights predict, and compared the counts by a two-sided sign test."
        )
    if report.models:
        sentences.append("Each model was given every participant's own sequence of items and feedback.")
    return " ".join(sentences)


def _model(model: ReplayedModel, report: DataReport) -> str:
    source = model.source.strip().removesuffix(".")
    sentences = [f"We used the model {model.name}{f', from {source}' if source else ''}."]
    if model.is_fitted and report.comparison:
        sentences.append(f"It had {report.comparison.method}.")
    else:
        sentences.append("None of its parameters was fitted.")
    if model.free is None:
        sentences.append("[These stored fits do not record which parameters were free. Name them here.]")
    elif model.free:
        ranges = joined(f"{name} ({low:g} to {high:g})" for name, (low, high) in model.free.items())
        sentences.append(f"We left {ranges} free.")
    if model.given:
        sentences.append(f"We set {_settings(model.given)}.")
    if model.defaults:
        sentences.append(f"We kept the default values {_settings(model.defaults)}.")
    return " ".join(sentences)


def _settings(values: Mapping[str, Value | None]) -> str:
    settings = []
    for name, value in values.items():
        numbers = "equal shares" if value is None else "/".join(f"{number:g}" for number in np.ravel(value))
        settings.append(f"{name} = {numbers}")
    return joined(settings)
