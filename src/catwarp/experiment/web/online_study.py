"""What is put online: a study, or a single design, which is treated as a study with one cell."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from catwarp.data.session_record import SessionRecord, StudyRecord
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
from catwarp.design.study.study_file import Slot, Study, is_study_file, load_study
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment.web.entries import Arrival
from catwarp.files.disk import PathLike, checksum

PLACES_OF_A_DESIGN = 500
SMALL_LAPTOP = 28, 16  # the centimetres of its screen


@dataclass(frozen=True)
class OnlineStudy:
    name: str
    cells: dict[str, Cell]  # by name
    images: dict[str, str]  # the checksum of each cell's
    slots: list[Slot]  # in the order in which they are given out
    settings: OnlineSettings
    study: Study | None = None
    study_file: str = ""
    seed: int | None = None  # of every session of a single design

    @property
    def designs(self) -> list[Design]:
        return [cell.tasks[0].design for cell in self.cells.values()]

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

    def exit_for(self, record: SessionRecord) -> Exit:
        """The way out of a session that has ended. `client/jatos_host.js` has the same rule."""
        holds = {
            "screened out": record.is_screened_out,
            "failed comprehension": record.failed_comprehension,
            "failed attention": record.failed_attention_checks >= (self.attention_limit or math.inf),
            "finished": True,
        }
        exits = self.settings.exits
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
        for name, cell in self.cells.items():
            design = cell.tasks[0].design.model_dump(mode="json", exclude_defaults=True, exclude={"markers"})
            for phase, written in zip(cell.tasks[0].design.phases, design["phases"], strict=True):
                if phase.gives_feedback and "model_answers" not in phase.model_fields_set:
                    written["model_answers"] = "best"  # its default in the checksums of studies that are under way
            content = json.dumps([design, self.settings.consent, self.images[name], *ticks], sort_keys=True)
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
    images = {cell.name: checksum_of_images(design)}
    return OnlineStudy(design.name, {cell.name: cell}, images, slots, OnlineSettings(), seed=fixed_seed)


def _of_study(study: Study, file: str) -> OnlineStudy:
    for key, what in ("consent", "consent texts"), ("consent_ticks", "statements to tick"):
        if (
            not getattr(study.online, key)
            and len({getattr(cell.tasks[0].design.text, key) for cell in study.cells}) > 1
        ):
            raise CatwarpError(
                f"The designs of {study.name} have different {what}, but online, consent comes before the"
                f" condition is chosen. Give one `{key}` under [online] in the study file."
            )
    booths = [booth for booth in study.booths if booth.casefold() == ONLINE_BOOTH] or study.booths
    rounds = len(study.cells)
    slots = [slot for booth in booths for slot in study.roster(booth)]
    slots.sort(key=lambda slot: (slot.number - 1) // rounds)
    cells = {cell.name: cell for cell in study.cells}
    images = {cell.name: checksum_of_images(cell.tasks[0].design) for cell in study.cells}
    return OnlineStudy(study.name, cells, images, slots, study.online, study, file)
