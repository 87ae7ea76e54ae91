"""A draft for a preregistration, which ends a plan's page. Square brackets mark what the lab must add."""

import re
import shlex
from typing import NamedTuple

import numpy as np

from catwarp import __version__
from catwarp.analyses.plan.power.pool import arms_of, people_in_a_round
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.design.study.study_file import Study
from catwarp.pages.methods import Sentences, design_named
from catwarp.pages.page import Page
from catwarp.wording import counted, joined

PREREGISTRATION_FILE = "preregistration.txt"
ORDERS = {
    "latin square": "Their order will be counterbalanced by a balanced Latin square.",
    "all": "Every order of them will be used equally often.",
    "as listed": "Everyone will sit them in the same order.",
}


class Draft(NamedTuple):
    study: Study
    study_file: str
    needed: float  # usable people; infinite if the plan found no number
    recruiting: Recruiting
    reasons: Sentences  # for that number
    decision: Sentences
    command: list[str]  # its name and options, without the data, --study and --out

    @property
    def command_line(self) -> str:
        name, *options = self.command
        data, study = (f"./{path}" if path.startswith("-") else path for path in (self.study.data, self.study_file))
        return " ".join(map(_quoted, ["catwarp", name, data, "--study", study, *options, "--out", f"results/{name}"]))


def _quoted(word: str) -> str:
    """Double quotes work on Windows too, but are safe only round what no shell looks into."""
    if shlex.quote(word) != word and not re.search(r"""[$`"\\!%\n“”„]""", word):
        return f'"{word}"'
    return shlex.quote(word)


def show_draft(page: Page, draft: Draft) -> None:
    parts = {
        "Design": _design(draft.study),
        "Sample size": _sample_size(draft),
        "Exclusions": _exclusions(draft.study),
        "Analysis": [*draft.decision, f"We will run this command of catwarp {__version__}, in the study's folder:"],
    }
    page.heading("A draft for your preregistration")
    texts = ["Hypothesis", "[State your hypothesis, and its direction.]"]
    page.add("methods", text=texts[-1])
    for heading, sentences in parts.items():
        texts += [heading, " ".join(sentences)]
        page.heading(heading, 3)
        page.add("methods", text=texts[-1])
    page.add("command", text=draft.command_line)
    page.files[PREREGISTRATION_FILE] = "\n\n".join([*texts, draft.command_line]) + "\n"
    page.add("file", name=PREREGISTRATION_FILE)


def _design(study: Study) -> Sentences:
    names = [f"“{condition.name}”" for condition in study.conditions]
    sentences = [f"The study has {counted(len(names), 'condition')}: {joined(names)}."]
    for factor, levels in study.factors.items():
        how = "within" if factor in study.within else "between"
        sentences.append(f"The factor {factor} varies {how} subjects, with the levels {joined(levels)}.")
    if study.within:
        sentences.append(f"Each person will sit {counted(len(study.cells[0].tasks), 'condition')}.")
        has_one_order = len(arms_of(study)) == len(study.groups)  # as when each condition has its own session
        sentences.append(ORDERS["as listed" if has_one_order else study.order])
    if (sessions := study.sessions).count > 1:
        least, most = (joined(f"{days:g}" for days in own) for own in (sessions.least_days, sessions.most_days))
        sentences.append(f"They will come {sessions.count} times, at least {least} and at most {most} days apart.")
    if len(study.cells) > 1:
        orders = [
            name for name in ("keys", "features") if any(len(getattr(each, name)) > 1 for each in study.conditions)
        ]
        sentences += [f"The {joined(orders)} will be counterbalanced."] * bool(orders)
        sentences.append(
            f"People will be assigned at random to {len(study.cells)} cells, in rounds that hold each once."
        )
    designs = {task.condition: task.design for cell in study.cells for task in cell.tasks}
    by_design: dict[str, list[str]] = {}
    for condition, design in designs.items():
        by_design.setdefault(f"{design_named(design)}: {design.schedule.description}", []).append(f"“{condition}”")
    return sentences + [f"In {joined(own)}, they will sit {text}." for text, own in by_design.items()]


def _sample_size(draft: Draft) -> Sentences:
    if np.isinf(draft.needed):
        return ["[The plan found no sample size. Give yours, and its reasons.]", *draft.reasons]
    n_cells = len(draft.study.cells)
    in_each = f", {draft.needed / n_cells:,.0f} in each cell," if n_cells > 1 else ""
    sentences = [f"We will stop when {counted(draft.needed, 'participant')}{in_each} are usable."]
    if draft.needed != draft.study.participants:
        sentences.append(f"[Put participants = {draft.needed:.0f} in {draft.study_file}.]")
    step = people_in_a_round(draft.study)
    rounds = [f"The number had to be a multiple of {step}, to balance the cells and booths."] * (step > 1)
    return [*sentences, *draft.reasons, *rounds, *draft.recruiting.sentences(draft.needed)]


def _exclusions(study: Study) -> Sentences:
    rules = study.exclude
    reasons = ["does not finish"]
    if study.sessions.count > 1:
        is_kept = study.sessions.if_missed == "keep"
        reasons = ["does not finish the first session" if is_kept else "does not finish every session"]
    if rules.missed_criterion:
        reasons.append("does not reach the criterion")
    if rules.fast_share is not None:
        reasons.append(f"gives more than {100 * rules.fast_share:g}% of responses in under {rules.fast_rt:g} s")
    if rules.one_key_share is not None:
        reasons.append(f"gives one answer on at least {100 * rules.one_key_share:g}% of training or of the test")
    if rules.timed_out_share is not None:
        reasons.append(f"misses the deadline on more than {100 * rules.timed_out_share:g}% of choices")
    if rules.failed_comprehension:
        reasons.append("fails a comprehension check")
    elif any(phase.checks_comprehension for design in study.designs for phase in design.phases):
        reasons.append("is stopped by a comprehension check")
    if rules.failed_attention_checks:
        reasons.append(f"fails at least {counted(rules.failed_attention_checks, 'attention check')}")
    sentences = [f"We will exclude anyone who {joined(reasons, conjunction='or')}, and replace them in the same cell."]
    if study.sessions.count > 1 and study.sessions.if_missed == "keep":
        sentences.append("Whoever misses a later session will be kept, with the tasks that they finished.")
    return [*sentences, "[Add any reasons for which you would exclude someone by hand.]"]
