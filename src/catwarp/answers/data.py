"""What a lab's data show."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from catwarp.analysis.bootstrap import MIN_TO_RESAMPLE
from catwarp.analysis.conditions import TEST_ACCURACY, TRAINING_ACCURACY, Conditions
from catwarp.analysis.critical_items import MIN_TO_DECIDE, TOO_FEW, UNDECIDED, CriticalFinding, CriticalItems
from catwarp.analysis.grids import FinalTest
from catwarp.analysis.groups import GroupInfo, short_names
from catwarp.analysis.learning import Learning
from catwarp.analysis.summary import DataSummary, GroupSummary
from catwarp.answers.fits import comparison_answer
from catwarp.data.sequences import is_simulated
from catwarp.fitting.data_report import DataReport
from catwarp.plumbing.wording import coefficient, counted, joined, p_statement, percent, points

MAX_GROUPS_NAMED = 3


def data_answer(report: DataReport) -> list[str]:
    """First what the design can show, then who took part and how they did, and last the models."""
    summary = report.summary
    names = short_names([group.info for group in summary.groups])
    if summary.critical_items.findings:
        opening = _critical_items(summary.critical_items, names)
    else:
        opening = _what_the_design_shows(summary.groups)
    participants = [_who(summary), *_how_they_did(summary, names)]
    models = comparison_answer(report.comparison) if report.comparison else _agreement(summary.groups, names)
    return [opening, " ".join(participants), *models]


def _what_the_design_shows(groups: Sequence[GroupSummary]) -> str:
    tests = [group.final_test for group in groups if group.final_test]
    questions = []
    if any(group.learning for group in groups):
        questions.append("how quickly the categories are learned")
    if any(_has_untrained_items(test) for test in tests):
        questions.append("how items that were never trained are classified")
    elif tests:
        questions.append("how the items are classified without feedback")
    else:
        questions.append("which items are hard")
    if len(groups) > 1:
        questions.append("whether the groups differ")
    limit = "" if tests else " There is no final test, so they do not show what is done with new items."
    return f"These data can show {joined(questions)}.{limit}"


def _has_untrained_items(test: FinalTest) -> bool:
    tested = np.flatnonzero(~np.isnan(test.people.mean[:, 0]))
    return len(np.setdiff1d(tested, test.group.design.item_set.trained)) > 0


def _critical_items(critical: CriticalItems, names: dict[GroupInfo, str]) -> str:
    findings = critical.findings
    marks = dict.fromkeys(mark for finding in findings for mark in finding.marks)
    sentences = [
        f"This design can show how the critical items ({joined(marks, at_most=8)}) are answered. They are never"
        " trained, and they get opposite answers from a learner whose weights on the dimensions differ by region and"
        " from one whose weights are equal."
    ]
    if len(names) == 1:
        sentences.append(_verdict(findings[0]))
    elif len(findings) <= MAX_GROUPS_NAMED:
        sentences += [f"In {names[each.group]}, {_uncapitalised(_verdict(each))}" for each in findings]
    else:
        verdicts = Counter(finding.test.verdict for finding in findings)
        counts = [f"“{_uncapitalised(verdict)}” in {counted(n, 'group')}" for verdict, n in verdicts.most_common()]
        sentences.append(f"The verdict is {joined(counts)}.")
    sustain_agrees = any(
        table.set_index("model")["regional_share"]["sustain"] > 0.5 for table in critical.predictions.values()
    )
    if sustain_agrees:
        sentences.append(
            "Regional answers do not prove regional weights, because the model SUSTAIN gives them without such weights."
        )
    return " ".join(sentences)


def _verdict(finding: CriticalFinding) -> str:
    test = finding.test
    counts = f"{test.regional} for regional weights, {test.equal} for equal ones and {test.even} for neither"
    if test.verdict == TOO_FEW:
        return f"There are too few participants to say which is closer ({counts}). A test needs {MIN_TO_DECIDE}."
    evidence = f"{counts} (sign test, {p_statement(test.p)})"
    if test.verdict == UNDECIDED:
        return f"The participants do not clearly side with either: {evidence}."
    return f"{test.verdict}: {evidence}."


def _uncapitalised(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _who(summary: DataSummary) -> str:
    sizes: Counter[str] = Counter()
    for group in summary.groups:
        sizes["simulated participant" if is_simulated(group.info.source) else "participant"] += group.info.size
    text = f"The report covers {joined(counted(size, noun) for noun, size in sizes.items())}"
    if len(summary.groups) > 1:
        text += f" in {counted(len(summary.groups), 'group')}"
    if n_excluded := sum(summary.reasons_for_exclusion.values()):
        text += f", and leaves out {n_excluded} more"
    return f"{text}."


def _how_they_did(summary: DataSummary, names: dict[GroupInfo, str]) -> list[str]:
    curves = [group.learning for group in summary.groups if group.learning]
    if len(summary.groups) > 1:
        at_chance = [names[curve.group] for curve in curves if _may_be_guessing(curve)]
        sentences = _groups_compared(summary.conditions, names)
        if at_chance:
            sentences.append(f"In {joined(at_chance, MAX_GROUPS_NAMED)}, the last block was not clearly above chance.")
        return sentences
    sentences = _training(curves[0]) if curves else []
    for mean in summary.conditions.means_of(TEST_ACCURACY):
        sentences.append(
            f"In the final test, accuracy was {percent(mean.estimate.mean)} on the items that have a category."
        )
        samples_in_test = any(stage.phase.models_sample for stage in mean.group.design.schedule.final_tests)
        if mean.group.trained_with_best_answers and samples_in_test:
            sentences.append("Simulated participants give their best answer in training, but sample it in the test.")
    return sentences


def _training(learning: Learning) -> list[str]:
    first = learning.people.mean[0]
    last = learning.last_block.mean
    if np.isnan(last):
        return []
    chance = percent(1 / len(learning.group.design.categories))
    if len(learning.people.mean) == 1 or np.isnan(first):
        accuracy = f"Accuracy at the end of training was {percent(last)}"
    else:
        accuracy = f"Accuracy went from {percent(first)} in the first block of training to {percent(last)} in the last"
    if _may_be_guessing(learning):
        sentences = [f"{accuracy}, which is not clearly above chance ({chance})."]
    else:
        sentences = [f"{accuracy}; chance is {chance}."]
    criterion = learning.blocks_to_criterion
    if criterion and criterion.reached:
        sentences.append(
            f"{criterion.reached} of {criterion.participants} reached the criterion, in a median of"
            f" {counted(criterion.median, 'block')}."
        )
    elif criterion and criterion.missed:
        sentences.append("Nobody reached the criterion.")
    return sentences


def _may_be_guessing(learning: Learning) -> bool:
    """One participant has no interval, so their own accuracy decides."""
    return bool(np.fmin(learning.last_block.low, learning.last_block.mean) <= 1 / len(learning.group.design.categories))


def leading_accuracy(conditions: Conditions) -> str:
    """The one measure on which the answer compares groups. It is chosen without looking at the differences."""
    return TRAINING_ACCURACY if len(conditions.means_of(TRAINING_ACCURACY)) > 1 else TEST_ACCURACY


def _groups_compared(conditions: Conditions, names: dict[GroupInfo, str]) -> list[str]:
    measure = leading_accuracy(conditions)
    means = sorted(conditions.means_of(measure), key=lambda mean: mean.estimate.mean)
    if len(means) < 2:
        return []
    lowest, highest = (f"{percent(mean.estimate.mean)} ({names[mean.group]})" for mean in (means[0], means[-1]))
    if len(means) > 2 or len(names) > 2:
        return [f"Their {measure} ranged from {lowest} to {highest}."]
    sentences = [f"Their {measure} was {highest} and {lowest}."]
    (difference,) = [each for each in conditions.differences if each.measure == measure]
    gap, low, high = difference.estimate
    if gap < 0:
        gap, low, high = -gap, -high, -low
    if min(mean.n for mean in means) < MIN_TO_RESAMPLE:
        sentences.append(f"With fewer than {MIN_TO_RESAMPLE} in a group, there are too few to say whether they differ.")
    else:
        verdict = "is more than chance would explain" if low > 0 else "could be chance"
        sentences.append(
            f"The difference of {points(gap)} {verdict} (95% interval {100 * low:z.1f} to {100 * high:z.1f})."
        )
    return sentences


def _agreement(groups: Sequence[GroupSummary], names: dict[GroupInfo, str]) -> list[str]:
    """Of models that were not fitted."""
    by_group = {names[group.info]: text for group in groups if (text := _closest_model(group))}
    if not by_group:
        return []
    if len(groups) == 1:
        sentences = list(by_group.values())
    else:
        sentences = [f"In {name}, {text}" for name, text in list(by_group.items())[:MAX_GROUPS_NAMED]]
        if len(by_group) > MAX_GROUPS_NAMED:
            sentences.append("The other groups are in agreement.csv.")
    text = " ".join(sentences)
    return [f"{text[0].upper()}{text[1:]} The parameters were not fitted, so other values could agree better."]


def _closest_model(group: GroupSummary) -> str:
    """A sentence without its capital. It is empty without models."""
    if group.final_test and group.final_test.models:
        return _closest_in_test(group.final_test)
    if group.learning and group.learning.by_item and group.learning.models:
        return _closest_in_training(group.learning.by_item.agreement)
    return ""


def _closest_in_training(agreement: pd.DataFrame) -> str:
    ranked = agreement.dropna(subset="curve_rmse").sort_values("curve_rmse", kind="stable")
    if ranked.empty:
        return ""
    best, *others = ranked.itertuples()
    if not others:
        return f"the model {best.model} typically misses the learning curve by {points(best.curve_rmse)}."
    return (
        f"the model that is closest to the learning curve is {best.model}. It typically misses by"
        f" {points(best.curve_rmse)}, and {others[0].model} by {100 * others[0].curve_rmse:.0f}."
    )


def _closest_in_test(test: FinalTest) -> str:
    ranked = test.agreement.dropna(subset="r").sort_values("r", ascending=False, kind="stable")
    if ranked.empty:
        return "the test responses or the models' predictions do not vary enough to be correlated."
    best, *others = ranked.itertuples()
    r = f"r = {coefficient(best.r)}"
    if best.r <= 0 or best.r_low <= 0:
        return f"no model clearly agrees with the test responses; the closest is {best.model} ({r})."
    if not others:
        flat = test.agreement["model"][test.agreement["r"].isna()]
        rest = f", whereas the predictions of {joined(flat)} are the same for every item" if len(flat) else ""
        return f"the model {best.model} correlates with the test responses at {r}{rest}."
    second = others[0]
    if test.group.size < MIN_TO_RESAMPLE:
        lead = "There are too few participants to say whether it is really ahead of"
    elif _differ_clearly(test.model_differences, [best.model, second.model]):
        lead = "It is clearly ahead of"
    else:
        lead = "It is not clearly ahead of"
    return (
        f"the model that agrees best with the test responses is {best.model} ({r}). {lead} {second.model}"
        f" (r = {coefficient(second.r)})."
    )


def _differ_clearly(differences: pd.DataFrame, pair: list[str]) -> bool:
    row = differences[differences["first"].isin(pair) & differences["second"].isin(pair)].iloc[0]
    return row["low"] > 0 or row["high"] < 0
