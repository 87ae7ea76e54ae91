"""A study's cells: the tasks that one person sits, each with the design that they meet in it."""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from catwarp.design.design import Design, require_items
from catwarp.design.design_file import design_beside
from catwarp.design.study.conditions import Condition
from catwarp.design.study.counterbalancing import counterbalanced
from catwarp.design.study.task_orders import TaskOrder
from catwarp.errors import CatwarpError

ONCE_FOR_A_PERSON = ("consent", "consent_ticks", "debrief")  # of a design's texts


class Task(NamedTuple):
    """One condition, as a person of one cell sits it."""

    condition: str
    design: Design
    session: int = 1
    position: int = 1  # among the person's tasks
    follows: int = 0  # the position of the latest earlier task with the same stimuli and categories, if there is one


class Cell(NamedTuple):
    """A group's conditions, with one order of tasks, one of keys and one of features."""

    name: str
    tasks: tuple[Task, ...]
    order: str = ""  # a letter for each task, if there are several

    def rest_of_session(self, position: int) -> list[Task]:
        """The task at this position, and those that follow it in the same session."""
        return [task for task in self.tasks[position - 1 :] if task.session == self.tasks[position - 1].session]


def cells_of(
    name: str, group: Sequence[Condition], orders: dict[str, TaskOrder], folder: Path, fresh_items: bool
) -> list[Cell]:
    """The cells of the group of this name, which sits these conditions in each of these orders."""
    designs = _designs_of_one_person(group, folder)
    if not fresh_items:
        for first, second in itertools.combinations(designs.values(), 2):
            _require_the_same_draws(first, second)
    cells = []
    for keys, features in itertools.product(range(len(group[0].keys)), range(len(group[0].features))):
        own = {
            each.name: counterbalanced(designs[each.name], each.keys[keys], each.features[features]) for each in group
        }
        exchanged = [each.keys[keys] for each in group] + [each.features[features] for each in group]
        words = [name, *dict.fromkeys("/".join(order).lower() for order in exchanged)]
        for letters, order in orders.items():
            cell_name = " ".join(filter(None, [*words, letters and f"order {letters}"]))
            cells.append(Cell(cell_name, _tasks(order, own, fresh_items), letters))
    return cells


def _designs_of_one_person(group: Sequence[Condition], folder: Path) -> dict[str, Design]:
    """Each condition's design. Any of them may come first or last, so each gets the consent and the debriefing."""
    designs = {each.name: require_items(design_beside(each.design, folder)) for each in group}
    if len(group) == 1:
        return designs
    shared = {}
    for key in ONCE_FOR_A_PERSON:
        texts = {getattr(design.text, key): design.name for design in designs.values() if getattr(design.text, key)}
        if len(texts) > 1:
            first, second, *_ = texts.values()
            raise CatwarpError(
                f"{first} and {second} differ in their `{key}`, which someone who sits both reads only once. Keep it in"
                " one of them."
            )
        if texts:
            (shared[key],) = texts
    # Data are told apart by the design and the ID, so a design that someone sits twice needs two names.
    times_sat = Counter(design.name.casefold() for design in designs.values())
    return {
        condition: design.changed(
            name=f"{design.name}.{condition}" if times_sat[design.name.casefold()] > 1 else design.name,
            text=design.text.overridden(shared),
        )
        for condition, design in designs.items()
    }


def _require_the_same_draws(first: Design, second: Design) -> None:
    """A drawn item follows from its place in the list, so two lists that differ would mix up old and new items."""
    if first.dimension_names != second.dimension_names or not (first.draws and second.draws):
        return
    n_in_both = min(len(first.draws), len(second.draws))
    recipes = [
        [draw.model_dump(exclude={"frequency"}) for draw in design.draws[:n_in_both]] for design in (first, second)
    ]
    if recipes[0] != recipes[1] or [each.range for each in first.dimensions] != [
        each.range for each in second.dimensions
    ]:
        raise CatwarpError(
            f"A person keeps their own items from {first.name} to {second.name}. So give both the same ranges, and the"
            " same draws in the same order, with any further ones at the end. If the tasks are to have items of their"
            " own, put fresh_items = true in the study file."
        )


def _tasks(order: TaskOrder, designs: dict[str, Design], fresh_items: bool) -> tuple[Task, ...]:
    tasks: list[Task] = []
    for position, (session, condition) in enumerate(order, start=1):
        design = designs[condition.name]
        has_other_words = fresh_items and design.stimuli.shuffle_words
        alike = [task.position for task in tasks if _are_alike(task.design, design) and not has_other_words]
        tasks.append(Task(condition.name, design, session, position, follows=max(alike, default=0)))
    return tuple(tasks)


def _are_alike(first: Design, second: Design) -> bool:
    """Whether a person would take these for stimuli of one kind, to be put into the same categories."""
    if (first.dimensions, first.stimuli) != (second.dimensions, second.stimuli):
        return False
    labels = [{name: each.text.category_names.get(name, name) for name in each.categories} for each in (first, second)]
    images = [
        {(item.levels, item.coordinates): each.folder / item.image for item in each.items if item.image}
        for each in (first, second)
    ]
    in_both = images[0].keys() & images[1].keys()
    return labels[0] == labels[1] and all(images[0][item].resolve() == images[1][item].resolve() for item in in_both)
