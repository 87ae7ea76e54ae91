"""The methods text of a report: who took part, what they did, and how that was analysed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from catwarp.analyses.report.answer.learning import criterion_text
from catwarp.analyses.report.answer.whole import (
    false_feedback,
    labels_between_people,
    scoring_of_open_items,
    unanswered_trials,
)
from catwarp.analyses.report.findings import DataReport
from catwarp.analyses.report.measures.phase_scores import AS_TYPICAL, D_PRIME
from catwarp.analyses.report.measures.procedure import Procedure
from catwarp.analyses.report.measures.sorting import SHUFFLES
from catwarp.analyses.report.measures.summary import DataSummary, GroupSummary
from catwarp.analyses.report.page.classic_effects import classic_effects_text
from catwarp.analyses.report.page.factorial import factorial_text
from catwarp.analyses.report.page.statistics_text import statistics_text
from catwarp.behaviour.groups import GroupNames, short_names
from catwarp.behaviour.sorts import SLIPS_ALLOWED
from catwarp.data.sequences.sequence import may_be_a_model
from catwarp.data.session_record import RunRecord, SessionRecord
from catwarp.design.design import Design
from catwarp.design.presentation.keys import key_in_words
from catwarp.design.presentation.stimulus_range import stimulus_description
from catwarp.design.study.counterbalancing import response_keys
from catwarp.models.abilities import tasks_of
from catwarp.models.description import ModelDescription
from catwarp.pages.design_text import (
    closing_text,
    colours_text,
    features_text,
    has_plain_timeline,
    items_text,
    judgements_in,
    phases_text,
    timeline_text,
)
from catwarp.pages.methods import (
    Sentences,
    comparison_text,
    groups_text,
    model_text,
    only_choices_text,
    participants_text,
    people_of,
    ranges_text,
    replay_text,
    show_methods,
    software_text,
    values_text,
)
from catwarp.pages.page import Page
from catwarp.pages.session_text import consent_text, memory_text, session_text, tasks_text
from catwarp.wording import counted, joined, percent


def show_report_methods(page: Page, report: DataReport) -> None:
    summary = report.summary
    groups = defaultdict(list)
    for group in summary.groups:
        groups[group.info.design.name, group.info.source].append(group)
    names = short_names([group.info for group in summary.groups])
    paragraphs = [_participants(summary, names) + tasks_text(report.tasks)]
    paragraphs += [_procedure(each, groups[each.design.name, each.source], names) for each in summary.procedures]
    paragraphs += [_analysis(report), factorial_text(report.factorial)]
    paragraphs += [_model(model, report) for model in report.models]
    sources = [each.design.source for each in summary.procedures] + [model.source for model in report.models]
    show_methods(page, paragraphs, sources)


def _participants(summary: DataSummary, names: GroupNames) -> Sentences:
    sentences = participants_text(people_of(names), summary.excluded)
    if len(summary.groups) > 1:
        sentences.append(groups_text(names))
    if summary.n_in_several_groups:
        sentences.append(f"Of the participants, {summary.n_in_several_groups:,} took part in more than one group.")
    sentences += unanswered_trials(summary)
    if summary.n_shared_ids:
        sentences.append(
            f"[The designs have {counted(summary.n_shared_ids, 'ID')} in common. Check that these are the same people.]"
        )
    return sentences


def _procedure(procedure: Procedure, groups: Sequence[GroupSummary], names: GroupNames) -> Sentences:
    design = procedure.design
    if design.own_items:
        sentences = [_own_items(group, names[group.info] if len(names) > 1 else "") for group in groups]
    else:
        sentences = items_text(design, procedure.is_recorded)
    if procedure.is_recorded:
        versions = procedure.session_designs or [design]
        sentences += _each_way(map(phases_text, versions)) + _in_all_or_some([closing_text(each) for each in versions])
    else:
        sentences.append("[catwarp has no record of how all these data were collected. Describe the procedure here.]")
    if procedure.is_recorded and procedure.runs:
        sentences += _apparatus(procedure)
    if procedure.simulated_with:
        settings = ", or with ".join(values_text(values) or "its default values" for values in procedure.simulated_with)
        sentences.append(f"The participants were simulated by {procedure.source} with {settings}.")
    if procedure.simulated_with and groups[0].info.may_give_best_answers:
        sentences.append("In training they gave their most probable answer, and did not sample it.")
    if procedure.is_recorded and may_be_a_model(procedure.source) and (judged := judgements_in([design])):
        sentences.append(
            f"They {'' if tasks_of(design) else 'chose only categories, and '}gave no answers in {judged}."
        )
    if may_be_a_model(procedure.source) and any(len(group.answers) for group in groups):
        sentences.append("They passed every check, and their other answers to questionnaires were drawn at random.")
    if procedure.varied:
        sentences.append(f"Each had their own {ranges_text(procedure.varied)}.")
    if procedure.effects:
        sentences.append(f"These values were then changed by the simulated effect {joined(procedure.effects)}.")
    for group in groups:
        sentences += criterion_text(group, names[group.info] if len(names) > 1 else "")
    return sentences


def _consent(procedure: Procedure) -> list[str]:
    """Online, the study file can replace a design's statements, and an export does not say which they were."""
    ticks = [
        session.online.consent_ticks
        for session in procedure.online_sessions
        if session.online and not session.is_exported
    ]
    if any(run.browser is None for run in procedure.runs):
        ticks += [list(each.text.consent_ticks) if each.text.consent else [] for each in procedure.session_designs]
    if len(set(map(len, ticks))) > 1:
        return ["[The statements that had to be ticked for consent differed between sessions. Describe them here.]"]
    return consent_text(ticks[0]) if ticks else []


def _in_all_or_some(accounts: Sequence[list[str]]) -> list[str]:
    """Give each sentence once, and say so if it does not hold for every version of the design."""
    return [
        sentence if all(sentence in account for account in accounts) else f"In some sessions only: {sentence}"
        for sentence in dict.fromkeys(sentence for account in accounts for sentence in account)
    ]


def _each_way(accounts: Iterable[list[str]]) -> list[str]:
    """Give each different account once, since the sessions of one design can differ in wording and timing."""
    first, *others = dict.fromkeys(" ".join(sentences) for sentences in accounts)
    return [first, *(f"Other sessions ran as follows. {other}" for other in others)]


def _own_items(group: GroupSummary, name: str) -> str:
    """Describe the stimuli of imported data. `name` is empty for the only group."""
    design = group.info.design
    subject = f"The group {name}" if name else f"The design {design.name}"
    if not design.categories or not (design.items or design.dimensions):
        return f"[{subject} has no list of its stimuli. Describe them and their categories here.]"
    items = counted(len(design.items), "item") if design.items else "stimuli that were seldom repeated"
    if design.dimensions:
        items += f" on {counted(len(design.dimensions), 'dimension')} ({joined(design.dimension_names)})"
    if group.structures_differ:
        items += ", whose categories differed between participants"
    elif design.items:
        items += f", with {len(design.item_set.trained)} for training"
    return f"{subject} had {items}. The categories were {joined(design.categories)}."


def _apparatus(procedure: Procedure) -> list[str]:
    designs = procedure.session_designs
    runs = procedure.runs
    stimuli = _any_of(stimulus_description(design) for design in designs)
    in_lab = [run for run in runs if run.browser is None]
    resolutions = _any_of(f"{run.screen.resolution} pixels" if run.screen else "unknown resolution" for run in in_lab)
    all_in_lab = len(in_lab) == len(runs)
    of_size = f" of {resolutions}" if all_in_lab else ""
    keys = _any_of("/".join(map(key_in_words, response_keys(design))) for design in designs)
    background = _any_of(design.colours.background for design in designs)
    sentences = [f"The stimuli were {stimuli}, shown on a {background} screen{of_size}."]
    sentences += features_text(designs)
    sentences += dict.fromkeys(sentence for design in designs for sentence in colours_text(design))
    sentences += _timing(designs, keys)
    namings = (design.text.category_names.items() for design in designs)
    if known := _any_of(joined(f"{ours} as “{theirs}”" for ours, theirs in names) for names in namings if names):
        whose = "Participants" if all(design.text.category_names for design in designs) else "Some participants"
        sentences.append(f"{whose} knew {known}.")
    sentences += _consent(procedure)
    sentences += _in_all_or_some([session_text(each) for each in designs])
    sentences += _markers(runs)
    if in_lab:
        which = "Sessions" if all_in_lab else f"Sessions in the lab, on screens of {resolutions},"
        programs = f"catwarp {_versions(in_lab, 'catwarp')} with PsychoPy {_versions(in_lab, 'psychopy')}"
        sentences.append(f"{which} ran on {programs} (Peirce et al., 2019).")
    if procedure.online_sessions:
        sentences += _online(procedure.online_sessions)
    if procedure.n_resumed:
        sentences.append(f"We resumed {counted(procedure.n_resumed, 'session')} after an interruption.")
    return sentences


def _versions(runs: Sequence[RunRecord], package: str) -> str:
    return _any_of(run.software.get(package) or "of unknown version" for run in runs)


def _online(sessions: Sequence[SessionRecord]) -> list[str]:
    runs = [run for session in sessions for run in session.runs]
    on_jatos = any(session.online and session.online.host == "JATOS" for session in sessions)
    n_interrupted = sum(any(browser.interruptions for browser in session.browsers) for session in sessions)
    sentences = [
        f"We ran {counted(len(sessions), 'session')} online, not counting any that were excluded. They were in the"
        f" participants' own browsers, with catwarp {_versions(runs, 'catwarp')}{' on JATOS' if on_jatos else ''}.",
        "Participants matched a picture to a bank card, which set the size of the stimuli on their screen. Viewing"
        " distance was not controlled.",
    ]
    if n_skipped := sum(session.skipped_the_card for session in sessions):
        sentences.append(f"In {counted(n_skipped, 'session')}, that picture was accepted without being adjusted.")
    if n_interrupted:
        sentences.append(
            "The task paused if a participant pressed Escape or left, resized or reloaded its page, as in"
            f" {counted(n_interrupted, 'session')}."
        )
    return [*sentences, "[Say where participants were recruited, and what they were paid.]"]


def _timing(designs: Sequence[Design], keys: str) -> list[str]:
    if not all(map(has_plain_timeline, designs)):
        sentences = _each_way(map(timeline_text, designs))
        if any(phase.asks_category for phase in designs[0].phases):
            sentences.append(f"Categories were chosen with the keys {keys}.")
        return sentences
    blank = _any_of(f"{design.timing.blank:g}" for design in designs)
    feedback = _any_of(f"{design.timing.feedback:g}" for design in designs)
    sentences = [f"Responses were self-paced, on the keys {keys}.", f"The blank between trials was set to {blank} s."]
    if designs[0].schedule.training:
        sentences.append(f"Feedback was set to last {feedback} s.")
    return sentences


def _markers(runs: Sequence[RunRecord]) -> list[str]:
    n_with_markers = sum(bool(run.markers) for run in runs)
    if not n_with_markers:
        return []
    when = "" if n_with_markers == len(runs) else f" in {n_with_markers} of the {len(runs)} runs"
    sentences = [f"A marker was sent at each stimulus, response and feedback{when}."]
    if n_faulty := sum(bool(run.marker_faults) for run in runs):
        sentences.append(f"Some markers were lost or late in {counted(n_faulty, 'run')}.")
    return sentences


def _any_of(texts: Iterable[str]) -> str:
    return " or ".join(sorted(set(texts)))


def _analysis(report: DataReport) -> Sentences:
    summary = report.summary
    has_noise_ceiling = any(group.final_test and group.final_test.models for group in summary.groups)
    is_random = has_noise_ceiling or any(group.sortings for group in summary.groups)
    sentences = [software_text(report.seed if is_random else None), *statistics_text(summary)]
    if summary.conditions.means_of(D_PRIME):
        sentences.append("For d′, the log-linear correction (Hautus, 1995) was weighted by the shares of old and new.")
    sentences += false_feedback(summary) + scoring_of_open_items(summary) + labels_between_people(summary)
    if summary.conditions.means_of(AS_TYPICAL):
        sentences.append(
            "In tests of inference, a feature was an exception if most of the category's training items shared another"
            " level. Accuracy left those out, and we counted how often they were given that typical level."
        )
    if any(len(group.key_swaps) for group in summary.groups):
        sentences.append(
            "The cost of a swap of keys was the difference between each participant's last block before it and their"
            " first block after it."
        )
    if any(group.sortings for group in summary.groups):
        sentences.append(
            "Of each phase of sorting, we took each participant's last block. A sort into k groups was by one dimension"
            f" if k − 1 cuts along it misplaced at most {percent(SLIPS_ALLOWED)} of as many items as lay outside its"
            f" largest group. To find how often that happens by chance, we shuffled each sort {SHUFFLES} times."
            " Agreement with any categories was the adjusted Rand index (Hubert & Arabie, 1985), whose mean was"
            " compared with 0 by a t test."
        )
    if summary.critical_items.findings:
        sentences.append(
            "On the critical items, we counted the participants who mostly answered as regional weights predict and"
            " those who mostly answered as equal weights predict, and compared the counts by a two-sided sign test."
        )
    if len(summary.critical_items.findings) > 1:
        sentences.append("Its p had Bonferroni's correction for the number of groups.")
    sentences += classic_effects_text(summary.classic_effects)
    if any(group.individuals.strategy_counts is not None for group in summary.groups):
        sentences.append("Each participant's final test was described by the decision bound with the lowest BIC.")
    if report.models:
        sentences.append(replay_text(report.models))
        sentences += [
            f"For those who were in both, it began {later} with its memory of {earlier}."
            for later, earlier in report.remembered.items()
        ]
        sentences += memory_text(report.tasks)
    if report.comparison and report.fitting:
        sentences.append(f"The fits were made with catwarp {report.fitting.version}.")
        sentences += comparison_text(report.comparison, report.fitting.folds)
        sentences += only_choices_text(each.design for each in summary.procedures)
    return sentences


def _model(model: ModelDescription, report: DataReport) -> Sentences:
    if report.fitting and model.name in report.fitting.without_bounds:
        unknown = "[These stored fits do not record which of its parameters were fitted. Name them here.]"
        return [*model_text(model._replace(given={}, defaults={})), unknown]
    return model_text(model)
