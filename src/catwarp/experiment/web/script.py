"""A participant's session for the browser, worked out by the code that the window uses.

`client/types.d.ts` has the same fields. A list by category may have one entry more, so that NONE picks the last.
"""

from typing import Any, get_args

import numpy as np

from catwarp.data.session_record import TaskRecord
from catwarp.design.columns import optional_columns
from catwarp.design.design import Design
from catwarp.design.items.item_set import NONE
from catwarp.design.materials import Materials
from catwarp.design.phases.attention import attention_checks
from catwarp.design.phases.dealing import Dealer
from catwarp.design.phases.schedule import Stage
from catwarp.design.presentation import session_pages as pages
from catwarp.design.presentation.layout import in_rows
from catwarp.design.presentation.pages import Page
from catwarp.design.presentation.prompts import Prompts
from catwarp.design.presentation.room import layouts_of
from catwarp.design.presentation.settings import stimulus_kind
from catwarp.design.presentation.stimulus_range import room_needed
from catwarp.design.presentation.timeline import Jittered
from catwarp.design.protocol import COHORT_OF_ONE
from catwarp.design.study.sessions import Sessions
from catwarp.experiment.web.messages import buttons_of, form_of, layout_of, page_of, shape_of
from catwarp.experiment.web.pictures import Pictures
from catwarp.stimuli.shapes import FIXATION_CROSS, Picture, Shape, Word


def script_depends_on_seed(design: Design) -> bool:
    has_own_trials = any(phase.is_planned or phase.attention_checks for phase in design.phases)
    return bool(design.draws) or design.stimuli.shuffle_words or has_own_trials


def script_of(design: Design, seed: int, pictures: Pictures, position: int = 1) -> dict[str, Any]:
    materials = Materials(design, seed, position=position)
    kind = stimulus_kind(design)
    items = [kind.shapes(materials.look_before_shuffling(item)) for item in range(len(design.all_items))]
    layouts = layouts_of(design)
    text = design.wording
    closing_question = pages.closing_question(text)
    return {
        "items": [[_shape(shape, pictures) for shape in shapes] for shapes in items],
        "shuffles_lines": design.stimuli.shuffle_lines and any(isinstance(each, Word) for one in items for each in one),
        "cross": [shape_of(shape) for shape in FIXATION_CROSS],
        "shows_buttons": design.buttons,
        "stages": [
            _order(design, stage, materials.order_seed)
            | _presentation(Prompts(design, stage), materials.order_seed)
            | {"layout": layout_of(layouts[stage.number])}
            for stage in design.schedule.stages
        ],
        "questionnaires": [_questionnaire(Prompts(design, stage)) for stage in design.schedule.questionnaires],
        "reports_durations": not {"stimulus_duration", "feedback_delay"}.isdisjoint(optional_columns(design)),
        "max_trials": design.schedule.max_trials,
        "show_progress": design.show_progress,
        "palette": design.colours.palette._asdict(),
        "font": text.font,
        "is_right_to_left": text.direction != "LTR",
        "closing_question": closing_question and form_of(closing_question, text),
        "bonus": design.bonus and design.bonus.model_dump(include={"most", "from_accuracy", "per_point"}),
        "bonus_page": page_of(pages.bonus_page(design)),
        "screened_out": page_of(pages.screened_out_page(text)),
        "debrief": page_of(pages.debrief_page(text)),
        "thanks": page_of(pages.thanks_page(text)),
        "thanks_seconds": text.thanks_seconds,
    }


def surroundings_of(design: Design, task: TaskRecord | None, sessions: Sessions) -> dict[str, Any]:
    """What a script gains if it is one of a person's tasks: how it opens, and what follows it."""
    text = design.wording
    come_back = None
    if task and task.comes_back:
        come_back = {"text": text.come_back, "days": sessions.days_before(task.session + 1)}
    return {
        "opening": page_of(pages.next_task_page(*task.part, text)) if task else None,
        "goes_on": task is not None and task.goes_on,
        "come_back": come_back,
    }


def _shape(shape: Shape, pictures: Pictures) -> dict[str, Any]:
    if isinstance(shape, Picture):
        return {"shape": "picture", "file": pictures.add(shape), "longer_side": shape.longer_side}
    return shape_of(shape)


def _order(design: Design, stage: Stage, seed: int) -> dict[str, Any]:
    """What `client/protocol.js` needs to order a stage's trials."""
    phase = stage.phase
    item_set = design.items_as_labelled_in(stage)
    return phase.model_dump(include={"blocks", "shuffles", "criterion"}) | {
        "number": stage.number,
        "order": phase.order,
        "split_items": phase.split_items,
        "pool": stage.pool.tolist(),
        "categories": item_set.categories.tolist(),
        "asks_category": phase.asks_category,
        "teaches": phase.teaches,
        "feedback_chances": None if item_set.feedback_chances is None else item_set.feedback_chances.tolist(),
        "plan": _plan(design, stage, seed) if phase.is_planned else None,
    }


def _plan(design: Design, stage: Stage, seed: int) -> list[dict[str, Any]]:
    """Every block of a stage whose trials follow from the seed alone."""
    dealer = Dealer(design, stage, seed, COHORT_OF_ONE)
    deals = [dealer.deal(place, COHORT_OF_ONE, np.zeros(1, np.int64)) for place in range(stage.phase.blocks)]
    return [{name: array[0].tolist() for name, array in deal._asdict().items() if array is not None} for deal in deals]


def _setting(prompts: Prompts) -> dict[str, Any]:
    """What a stage has whether or not it has trials."""
    return {
        "number": prompts.stage.number,
        "instructions": _instructions(prompts.instructions, prompts.design),
        "palette": prompts.design.colours_in(prompts.phase).palette._asdict(),
        "trials_before": prompts.stage.trials_before,
    }


def _instructions(instructions: list[Page], design: Design) -> list[dict[str, Any]]:
    def examples(page: Page) -> dict[str, Any]:
        return {"items": page.examples, "layout": layout_of(in_rows(len(page.examples), room_needed(design)))}

    return [{"page": page_of(page), "examples": examples(page) if page.examples else None} for page in instructions]


def _questionnaire(prompts: Prompts) -> dict[str, Any]:
    phase = prompts.phase
    return _setting(prompts) | {
        "form": form_of(prompts.form, prompts.text),
        "checks_comprehension": phase.checks_comprehension,
        "tries": phase.tries,
        "stops": phase.if_failed == "stop",
        "try_again": page_of(prompts.page(prompts.text.try_again)),
    }


def _presentation(prompts: Prompts, seed: int) -> dict[str, Any]:
    design, phase = prompts.design, prompts.phase
    timing = design.timing_in(phase)
    categories = range(len(design.categories))
    checks = attention_checks(prompts.stage, prompts.keys, seed)
    points = [[phase.points.earned(name, is_right) for is_right in (False, True)] for name in design.categories]
    return _setting(prompts) | {
        "keys": prompts.keys,
        "buttons": buttons_of(prompts.buttons),
        "key_checks": [page_of(page) for page in prompts.key_checks],
        "latest_instructions": _instructions(prompts.latest_instructions, design),
        "rest": page_of(prompts.rest(None)),
        "rest_with_accuracy": page_of(prompts.rest("{accuracy}")),
        "rest_every": phase.rest_every,
        "attention_checks": {
            place: {"digit": digit, "page": page_of(prompts.attention_check(digit))} for place, digit in checks.items()
        },
        "captions": [prompts.caption(category) for category in [*categories, NONE]],
        "too_slow": [prompts.too_slow(category) for category in [*categories, NONE]],
        "correct": [prompts.feedback(category, True) for category in categories],
        "wrong": [prompts.feedback(category, False) for category in categories],
        "points": points if phase.gives_points else None,
        "counts_for_bonus": design.pays_for(prompts.stage.number),
        "confidence": prompts.confidence,
        "confidence_buttons": buttons_of(prompts.confidence_buttons),
        "timing": {part: seconds for part, seconds in timing if part != "jitter"},
        "jitter": [(part, timing.jitter_of(part)) for part in get_args(Jittered)],
    }
