"""What surrounds a design's trials, in sentences: consent, the language, aids on the screen, and the bonus."""

from collections.abc import Sequence

from catwarp.data.session_record import TaskRecord
from catwarp.design.bonus import Bonus
from catwarp.design.design import Design
from catwarp.design.presentation.languages import NAMES
from catwarp.pages.design_text import phase_numbers
from catwarp.wording import counted, span


def consent_text(ticks: Sequence[str]) -> list[str]:
    return [f"To give consent, participants had to tick {counted(len(ticks), 'statement')}."] if ticks else []


def tasks_text(tasks: Sequence[TaskRecord]) -> list[str]:
    """Say how a study spread people's several tasks over orders and sessions."""
    if not tasks:
        return []
    n_orders, n_sessions = len({task.order for task in tasks}), max(max(task.sessions) for task in tasks)
    sentences = [f"Participants were each given {span(len(task.sessions) for task in tasks)} tasks."]
    if n_orders > 1:
        sentences.append(f"These came in {n_orders} different orders.")
    if n_sessions > 1:
        gaps = [round(task.gap_days, 1) for task in tasks if task.gap_days is not None]
        apart = f", which were {span(gaps)} days apart" if gaps else ""
        sentences.append(f"They were spread over {n_sessions} sessions{apart}.")
    if n_outside := sum(bool(task.outside_gap) for task in tasks):
        sentences.append(f"We allowed {counted(n_outside, 'session')} outside the planned gap.")
    return sentences


def memory_text(tasks: Sequence[TaskRecord]) -> list[str]:
    rules = {
        "carry on": "It began each task with its memory of the latest one that had the same stimuli and categories.",
        "afresh": "It began each task with an empty memory.",
    }
    return [rules[memory] for memory in sorted({task.memory for task in tasks})]


def session_text(design: Design) -> list[str]:
    sentences = []
    if design.language != "en":
        sentences.append(
            f"The screens were in {NAMES[design.language]}. Any texts that the design did not word itself were"
            " catwarp's, which a language model translated. [Say who checked them.]"
        )
    if design.buttons:
        sentences.append("Participants could also answer by clicking labelled buttons.")
    if design.key_reminder and any(phase.asks_category for phase in design.phases):
        sentences.append("Each trial that asked for a category showed which key gave which.")
    if design.show_progress:
        sentences.append("A bar showed how much of the longest possible session was done.")
    if design.bonus:
        sentences.append(f"{_bonus(design, design.bonus)} It was shown at the end.")
    if design.text.debrief:
        sentences.append("A written debriefing followed the last phase.")
    return sentences


def _bonus(design: Design, bonus: Bonus) -> str:
    most = f"{bonus.currency}{bonus.most:.2f}"
    if bonus.per_point:
        rate = f"{bonus.per_point:.2f}" if round(bonus.per_point, 2) == bonus.per_point else f"{bonus.per_point:g}"
        return f"Participants earned a bonus of {bonus.currency}{rate} for each point, up to {most}."
    paid = [each for each in design.schedule.stages if design.pays_for(each.number)]
    by_chance = any(stage.phase.teaches for stage in paid) and any(item.feedback for item in design.items)
    return (
        f"Participants earned a bonus for their accuracy in {phase_numbers(paid)}, which rose evenly from nothing at"
        f" {100 * bonus.from_accuracy:.4g}% to {most} at 100%."
        + (" For that, an answer counted as right if its feedback said so." if by_chance else "")
    )
