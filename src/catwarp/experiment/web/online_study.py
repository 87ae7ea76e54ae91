"""What is put online: a study, or a single design, which is treated as a study with one cell."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from catwarp.data.session_record import SessionRecord, StudyRecord, TaskRecord
from catwarp.design.design import Design, require_items
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.presentation.languages import in_language
from catwarp.design.presentation.layout import Room
from catwarp.design.presentation.prompt_checks import check_placeholders, check_prompts
from catwarp.design.presentation.room import screen_needed
from catwarp.design.presentation.stimulus_range import checksum_of_images
from catwarp.design.presentation.text import Text
from catwarp.design.randomness import checked_seed
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.online import ONLINE_BOOTH, Exit, OnlineSettings, is_prolific_preview
from catwarp.design.study.sessions import Sessions
from catwarp.design.study.study_file import Slot, Study, is_study_file, load_study
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment.web.entries import Arrival, AssignedPlace
from catwarp.files.disk import PathLike, checksum

PLACES_OF_A_DESIGN = 500
SMALL_LAPTOP = 28, 16  # the centimetres of its screen


@dataclass(frozen=True)
class OnlineStudy:
    name: str
    cells: dict[str, Cell]  # by name
    slots: list[Slot]  # in the order in which they are given out
    settings: OnlineSettings
    study: Study | None = None
    study_file: str = ""
    seed: int | None = None  # of every session of a single design

    @property
    def designs(self) -> list[Design]:
        return self.study.designs if self.study else [task.design for task in self.slots[0].cell.tasks]

    @property
    def sessions(self) -> Sessions:
        return self.study.sessions if self.study else Sessions()

    @cached_property
    def images(self) -> dict[str, list[str]]:
        """The checksum of the images of each cell's tasks."""
        of_design = {id(design): checksum_of_images(design) for design in self.designs}
        return {name: [of_design[id(task.design)] for task in cell.tasks] for name, cell in self.cells.items()}

    def task_at(self, place: AssignedPlace) -> Task | None:
        cell = self.cells.get(place.cell)
        return cell.tasks[place.position - 1] if cell and place.position <= len(cell.tasks) else None

    def seed_for(self, task: Task, first_seed: int) -> int:
        return self.study.seed_for(task, first_seed) if self.study else first_seed

    def record_of_task(self, cell: Cell, task: Task) -> TaskRecord | None:
        return TaskRecord.of(self.study, cell, task) if self.study else None

    @cached_property
    def slots_by_id(self) -> dict[str, Slot]:
        """Each slot, by the ID of the first person in it."""
        return {slot.participant(0): slot for slot in self.slots}

    @property
    def wanted(self) -> int:
        """How many good sessions each cell needs."""
        return len(self.slots) // len(self.cells)

    @property
    def consent(self) -> str:
        """The lab's consent text, or else the general one."""
        text = self.designs[0].wording
        return self.settings.consent or text.consent or text.online.consent

    @property
    def consent_ticks(self) -> tuple[str, ...]:
        return self.settings.consent_ticks or self.designs[0].text.consent_ticks

    @property
    def screen_needed(self) -> Room:
        """What the most demanding cell needs. Otherwise small screens would gather in some conditions."""
        widths, heights = zip(*map(screen_needed, self.designs), strict=True)
        return max(widths), max(heights)

    @property
    def attention_limit(self) -> int | None:
        """How many failed attention checks exclude someone."""
        return self.study.exclude.failed_attention_checks if self.study else None

    def exit_for(self, tasks: Sequence[SessionRecord]) -> Exit:
        """The way out of a session whose tasks have ended. `client/jatos_host.js` has the same rule."""
        limit = self.attention_limit or math.inf
        holds = {
            "screened out": any(record.is_screened_out for record in tasks),
            "failed comprehension": any(record.failed_comprehension for record in tasks),
            "failed attention": any(record.failed_attention_checks >= limit for record in tasks),
            "finished": True,
        }
        exits = self.settings.exits(tasks[-1].session)
        return next(exits[ending] for ending in holds if holds[ending] and ending in exits)

    def admits_participants(self, for_robots: bool) -> bool:
        """Whether more than practice runs may begin. People need the lab's consent text: nobody has approved ours."""
        return for_robots or self.consent.strip() not in (
            "",
            in_language(Text(), self.designs[0].language).online.consent,
        )

    def is_preview(self, arrival: Arrival) -> bool:
        """Whether this is a researcher who looks at the study from a recruitment site."""
        return arrival.id in self.settings.preview_ids or is_prolific_preview(arrival.details)

    @cached_property
    def versions(self) -> dict[str, str]:
        """A short checksum of all that people meet in each cell. By it, results are matched with the right files."""
        versions = {}
        ticks = self.settings.consent_ticks
        as_written = {id(design): _as_written(design) for design in self.designs}
        for name, cell in self.cells.items():
            designs = [as_written[id(task.design)] for task in cell.tasks]
            parts: list[Any] = [*designs, self.settings.consent, *self.images[name], *ticks]
            if self.study and len(cell.tasks) > 1:
                parts += [self.study.fresh_items, [(task.condition, task.session) for task in cell.tasks]]
            content = json.dumps(parts, sort_keys=True)
            versions[name] = checksum(content.encode())[:12]
        return versions

    @cached_property
    def revision(self) -> str:
        """One short checksum of the versions of all cells."""
        return checksum("".join(self.versions.values()).encode())[:12]

    def data_folder(self, given: PathLike | None) -> Path:
        if given is not None:
            return Path(given)
        if self.study is None:
            raise CatwarpError("A design has no data folder of its own. Give --data.")
        return self.study.data_folder

    def folder_of(self, slot: Slot, data: Path) -> Path:
        return data / slot.booth if self.study else data

    def record_of(self, slot: Slot) -> StudyRecord | None:
        return StudyRecord.of(self.study, self.study_file, slot) if self.study else None

    def check_wording(self) -> None:
        """Refuse what people could not sit. Results are unpacked without this, since their wording cannot change."""
        for design in self.designs:
            check_prompts(design)
        if len({design.language for design in self.designs}) > 1:
            raise CatwarpError(
                f"The designs of {self.name} are in different languages, but online, the first screens come before the"
                " condition is chosen. Run a study for each language."
            )
        for text in self.consent, *self.consent_ticks:
            check_placeholders("consent", text)

    def cautions(self, for_robots: bool) -> list[str]:
        """What someone should know before they invite people."""
        cautions = []
        if not self.admits_participants(for_robots):
            cautions.append(
                f"{self.name} has no consent text, so it takes only practice runs, and turns participants away."
                " Put your approved one under [text] in the design, or under [online] in the study."
            )
        width, height = self.screen_needed
        if width > SMALL_LAPTOP[0] or height > SMALL_LAPTOP[1]:
            cautions.append(
                f"The trials need a screen of {width:.0f} by {height:.0f} cm, so people with a small laptop will be"
                " turned away. To let them in, use smaller stimuli."
            )
        if any(design.markers.to for design in self.designs):
            cautions.append("A browser sends no markers, so the design's [markers] are passed over.")
        if self.study and ONLINE_BOOTH not in (booth.casefold() for booth in self.study.booths):
            cautions.append(
                f"The study has no booth named {ONLINE_BOOTH}, so people online take the places of"
                f" {', '.join(self.study.booths)}. Do not run those booths in the lab as well."
            )
        return cautions


def _as_written(design: Design) -> dict[str, Any]:
    content = design.model_dump(mode="json", exclude_defaults=True, exclude={"markers"})
    for phase, written in zip(design.phases, content["phases"], strict=True):
        if phase.gives_feedback and "model_answers" not in phase.model_fields_set:
            written["model_answers"] = "best"  # its default in the checksums of studies that are under way
    return content


def load_online_study(given: DesignLike, participants: int | None = None, seed: int | None = None) -> OnlineStudy:
    if isinstance(given, Design) or not is_study_file(str(given)):
        return _of_design(require_items(load_design(given)), participants, seed)
    if participants is not None or seed is not None:
        raise CatwarpError(f"{given} sets its own seed and number of participants. Leave out those options.")
    return _of_study(load_study(given), Path(given).name)


def _of_design(design: Design, participants: int | None, seed: int | None) -> OnlineStudy:
    places = PLACES_OF_A_DESIGN if participants is None else participants
    check_range("The number of participants", places, 1, 100_000)
    cell = Cell(design.name, (Task(design.name, design),))
    slots = [Slot(ONLINE_BOOTH, number, cell) for number in range(1, places + 1)]
    fixed_seed = None if seed is None else checked_seed(seed)
    return OnlineStudy(design.name, {cell.name: cell}, slots, OnlineSettings(), seed=fixed_seed)


def _of_study(study: Study, file: str) -> OnlineStudy:
    for key, what in ("consent", "consent texts"), ("consent_ticks", "statements to tick"):
        if not getattr(study.online, key) and len({getattr(design.text, key) for design in study.designs}) > 1:
            raise CatwarpError(
                f"The designs of {study.name} have different {what}, but online, consent comes before the"
                f" condition is chosen. Give one `{key}` under [online] in the study file."
            )
    booths = [booth for booth in study.booths if booth.casefold() == ONLINE_BOOTH] or study.booths
    rounds = len(study.cells)
    slots = [slot for booth in booths for slot in study.roster(booth)]
    slots.sort(key=lambda slot: (slot.number - 1) // rounds)
    cells = {cell.name: cell for cell in study.cells}
    return OnlineStudy(study.name, cells, slots, study.online, study, file)
