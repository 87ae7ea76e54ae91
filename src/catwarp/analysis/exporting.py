"""Writes a Psych-DS data set, which catwarp reads back to the same analysis."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from catwarp.analysis.groups import source_notices
from catwarp.errors import CatwarpError, unknown
from catwarp.experiment.columns import COLUMNS
from catwarp.experiment.dataset import Data, DataLike, Person, person, read_data
from catwarp.experiment.design_file import DesignLike, as_toml
from catwarp.experiment.records import EXPORTED_RECORDS, Record, new_record
from catwarp.experiment.trial_table import PERSON, Sitting
from catwarp.files import Output, PathLike, to_csv, to_json, write_new

# What each option adds to a record or to one of its runs. Fields that no list names are never exported.
PRIVATE = {"text": ["strategy"], "dates": ["consented", "started", "ended", "calibrated"], "machines": ["machine"]}
SHARED = [
    *("catwarp", "format", "source", "condition", "seed", "status", "complete", "trials", "blocks"),
    *("reached_criterion", "parameters", "software", "design", "runs", "first_trial"),
    *("screen", "pixels", "width_cm", "refresh_hz", "keyboard"),
]
STANDARD_REASON = r"a practice run|unfinished|abandoned|((missed criterion|fast responses|one key) \([^()]*\)(; )?)+"


def export_data(
    data: DataLike,
    *,
    out: PathLike,
    name: str = "catwarp",
    description: str = "",
    new_ids: PathLike | None = None,
    include: Sequence[str] = (),
    design: DesignLike | None = None,
    study: PathLike | None = None,
) -> Path:
    """Export the included participants. `include` may name text, dates and machines.

    With `new_ids`, IDs are replaced at random, and the key is written to that file, outside the data set.
    """
    for each in set(include) - set(PRIVATE):
        raise CatwarpError(unknown("thing to include", each, PRIVATE))
    if new_ids is not None and Path(new_ids).resolve().is_relative_to(Path(out).resolve()):
        raise CatwarpError(f"The key {new_ids} would be shared with the data. Put it outside {out}.")
    output, data = Output(out, "export", "dataset_description.json"), read_data(data, design, study=study)
    excluded = data.excluded[data.excluded["source"] != "practice"]
    everyone = [*map(person, data.sittings), *map(tuple, excluded[PERSON].to_numpy())]
    ids = {who: who[2] for who in everyone} if new_ids is None else _new_ids(everyone)
    excluded = excluded.assign(participant=[ids[tuple(who)] for who in excluded[PERSON].to_numpy()])
    if "text" not in include:
        standard = [bool(re.fullmatch(STANDARD_REASON, reason)) for reason in excluded["reason"]]
        excluded["reason"] = excluded["reason"].where(standard, "excluded by hand")
    codebook, files = _codebook(data, "text" in include), dict[str, str]()
    fields, stems = SHARED + [field for each in include for field in PRIVATE[each]], set[str]()
    for sitting in sorted(data.sittings, key=lambda each: ids[person(each)]):
        who = ids[person(sitting)]
        subject = base = f"study-{_alphanumeric(sitting.design.name)}_subject-{_alphanumeric(who)}"
        while subject.casefold() in stems:
            subject = f"{base}x{len(stems)}"
        stems.add(subject.casefold())
        files[f"data/{subject}_data.csv"] = to_csv(
            data.trials.iloc[sitting.rows][list(codebook)].assign(participant=who)
        )
        record = _record(data, sitting, fields) | {"participant": who, "excluded": excluded.to_dict("records")}
        files[f"{EXPORTED_RECORDS}/{subject}_data.json"] = to_json(record)
    files |= {f"materials/designs/{each.name}.toml": as_toml(each) for each in data.designs.values()}
    files["materials/codebook.csv"] = to_csv(pd.DataFrame(codebook.items(), columns=["variable", "meaning"]))
    files["materials/exclusions.csv"] = to_csv(excluded)
    files["dataset_description.json"] = to_json(_description(data, name, description, codebook))
    if new_ids is not None:
        write_new(new_ids, to_csv(pd.DataFrame([(*who, new) for who, new in ids.items()], columns=[*PERSON, "new_id"])))
    output.begin(*files)
    for file, text in files.items():
        output.text(file, text)
    return output.folder


def _alphanumeric(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)[:60] or "x"


def _new_ids(everyone: list[Person]) -> dict[Person, str]:
    """Not from a seed: the order must not be recoverable."""
    people = list({who[1:] for who in everyone})
    secrets.SystemRandom().shuffle(people)
    numbers = {who: number for number, who in enumerate(people, start=1)}
    return {who: f"S{numbers[who[1:]]:04}" for who in everyone}


def _codebook(data: Data, with_unknown: bool) -> dict[str, str]:
    """The columns to export. One that catwarp does not know could hold anything, so it counts as text."""
    known = dict(COLUMNS)
    for design in data.designs.values():
        known |= {name: f"The item's level on the dimension {name}" for name in design.dimension_names}
        known |= {f"p_{name}": f"A model's probability of {name}, before feedback" for name in design.categories}
    columns = sorted(data.trials, key=lambda name: name == "stream")  # never empty, so no line ends in a comma
    return {name: known.get(name, "From the original files") for name in columns if with_unknown or name in known}


def _record(data: Data, sitting: Sitting, fields: list[str]) -> Record:
    def kept(part: Record) -> Record:
        own = {name: value for name, value in part.items() if name in fields}
        if "runs" in own:
            own["runs"] = list(map(kept, own["runs"]))
        if "screen" in own:
            own["screen"] = kept(own["screen"])
        return own

    return kept(data.record(sitting) or new_record("import", sitting.design, source=sitting.source))


def _description(data: Data, name: str, description: str, codebook: dict[str, str]) -> dict[str, Any]:
    text = description or f"Category learning: {len(data.sittings)} participants in {', '.join(data.designs)}."
    text = " ".join([text, *source_notices(each.source for each in data.sittings)])
    head = {"@context": "https://schema.org", "@type": "Dataset", "name": name, "description": text}
    return head | {"variableMeasured": list(codebook)}
