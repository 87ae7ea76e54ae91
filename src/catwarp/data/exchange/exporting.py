"""Writes a Psych-DS data set, which catwarp reads back to the same analysis."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from catwarp.analysis.groups import source_notices
from catwarp.data import exports
from catwarp.data.dataset import Data, DataLike, Person, person, read_data
from catwarp.data.records import EXPORTED_RECORDS, Record, new_record
from catwarp.data.trial_table import PARTICIPANT_COLUMNS, TrialSequence
from catwarp.design.columns import COLUMNS
from catwarp.design.design_file import DesignLike, as_toml
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import PathLike, short_enough, to_csv, to_json, write_new
from catwarp.plumbing.output import Output, open_output
from catwarp.plumbing.tables import read_table

# What each option adds to a record or to one of its runs. Fields that no list names are never exported.
PRIVATE = {"text": ["strategy"], "dates": ["consented", "started", "ended", "calibrated"], "machines": ["machine"]}
SHARED = [
    *("catwarp", "format", "source", "condition", "seed", "status", "complete", "trials", "blocks"),
    *("reached_criterion", "parameters", "software", "design", "runs", "first_trial"),
    *("screen", "pixels", "width_cm", "refresh_hz", "keyboard"),
]
KEY_COLUMNS = [*PARTICIPANT_COLUMNS, "new_id"]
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
    If it already holds the key of these participants, they get the same IDs again.
    """
    for each in set(include) - set(PRIVATE):
        raise CatwarpError(unknown("thing to include", each, PRIVATE))
    if new_ids is not None and Path(new_ids).resolve().is_relative_to(Path(out).resolve()):
        raise CatwarpError(f"The key {new_ids} would be shared with the data. Put it outside {out}.")
    with open_output(out, "export", exports.DESCRIPTION) as output:
        assert output
        data = read_data(data, design, study=study)
        excluded = data.excluded[data.excluded["source"] != "practice"]
        everyone = [*map(person, data.sequences), *map(tuple, excluded[PARTICIPANT_COLUMNS].to_numpy())]
        ids = {who: who[2] for who in everyone} if new_ids is None else _new_ids(everyone, Path(new_ids))
        excluded = excluded.assign(participant=[ids[tuple(who)] for who in excluded[PARTICIPANT_COLUMNS].to_numpy()])
        if "text" not in include:
            standard = [bool(re.fullmatch(STANDARD_REASON, reason)) for reason in excluded["reason"]]
            excluded["reason"] = excluded["reason"].where(standard, "excluded by hand")
        codebook = _codebook(data, "text" in include)
        contents = output.draft(exports.CONTENTS)  # the first to appear, so that an export cut short is noticed
        trials = _write_participants(output, data, ids, list(codebook), include, excluded)
        _write_designs(output, data)
        output.table(exports.CODEBOOK, pd.DataFrame(codebook.items(), columns=["variable", "meaning"]))
        output.table(exports.EXCLUSIONS, excluded)
        output.text(exports.DESCRIPTION, to_json(_description(data, name, description, codebook)))
        contents.write_text(exports.contents_as_json({file: trials.get(file) for file in output.names}), "utf-8")
        if new_ids is not None and not Path(new_ids).exists():
            write_new(new_ids, to_csv(pd.DataFrame([(*who, new) for who, new in ids.items()], columns=KEY_COLUMNS)))
        output.publish()
    return output.folder


def _write_participants(
    output: Output,
    data: Data,
    ids: dict[Person, str],
    columns: list[str],
    include: Sequence[str],
    excluded: pd.DataFrame,
) -> dict[str, int]:
    """A table and a record for each. Returns how many trials each table has."""
    fields = SHARED + [field for each in include for field in PRIVATE[each]]
    trials, taken = {}, set[str]()
    for sequence in sorted(data.sequences, key=lambda each: ids[person(each)]):
        who = ids[person(sequence)]
        stem = _unused(f"study-{_alphanumeric(sequence.design.name)}_subject-{_alphanumeric(who)}", taken) + "_data"
        trials[f"data/{stem}.csv"] = len(sequence.rows)
        output.table(f"data/{stem}.csv", data.trials.iloc[sequence.rows][columns].assign(participant=who))
        record = _record(data, sequence, fields) | {"participant": who, "excluded": excluded.to_dict("records")}
        output.text(f"{EXPORTED_RECORDS}/{stem}.json", to_json(record))
    return trials


def _write_designs(output: Output, data: Data) -> None:
    taken: set[str] = set()
    for design in data.designs.values():
        output.text(f"materials/designs/{_unused(short_enough(design.name), taken)}.toml", as_toml(design))


def _unused(stem: str, taken: set[str]) -> str:
    """A file's name that differs from those taken by more than letter case. It is then taken too."""
    name, number = stem, len(taken)
    while name.casefold() in taken:
        name = f"{stem}x{number}"
        number += 1
    taken.add(name.casefold())
    return name


def _alphanumeric(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)[:60] or "x"


def _new_ids(everyone: list[Person], key: Path) -> dict[Person, str]:
    """Not from a seed: the order must not be recoverable."""
    if key.exists():
        return _ids_in(key, everyone)
    people = list({who[1:] for who in everyone})
    secrets.SystemRandom().shuffle(people)
    numbers = {who: number for number, who in enumerate(people, start=1)}
    return {who: f"S{numbers[who[1:]]:04}" for who in everyone}


def _ids_in(key: Path, everyone: list[Person]) -> dict[Person, str]:
    table = read_table(key, KEY_COLUMNS)
    rows = table[KEY_COLUMNS].to_numpy().tolist() if set(KEY_COLUMNS) <= set(table) else []
    ids = {tuple(who): new for *who, new in rows}
    if ids.keys() != set(everyone) or len(set(ids.values()) - {""}) != len({who[1:] for who in everyone}):
        raise CatwarpError(f"{key} exists, and is not the key of these participants. Choose another name for the key.")
    return {who: ids[who] for who in everyone}


def _codebook(data: Data, with_unknown: bool) -> dict[str, str]:
    """The columns to export. One that catwarp does not know could hold anything, so it counts as text."""
    known = dict(COLUMNS)
    for design in data.designs.values():
        known |= {name: f"The item's level on the dimension {name}" for name in design.dimension_names}
        known |= {f"p_{name}": f"A model's probability of {name}, before feedback" for name in design.categories}
    columns = sorted(data.trials, key=lambda name: name == "stream")  # never empty, so no line ends in a comma
    return {name: known.get(name, "From the original files") for name in columns if with_unknown or name in known}


def _record(data: Data, sequence: TrialSequence, fields: list[str]) -> Record:
    def kept(part: Record) -> Record:
        own = {name: value for name, value in part.items() if name in fields}
        if "runs" in own:
            own["runs"] = list(map(kept, own["runs"]))
        if "screen" in own:
            own["screen"] = kept(own["screen"])
        return own

    return kept(data.record(sequence) or new_record("import", sequence.design, source=sequence.source))


def _description(data: Data, name: str, description: str, codebook: dict[str, str]) -> dict[str, Any]:
    text = description or f"Category learning: {len(data.sequences)} participants in {', '.join(data.designs)}."
    text = " ".join([text, *source_notices(each.source for each in data.sequences)])
    head = {"@context": "https://schema.org", "@type": "Dataset", "name": name, "description": text}
    return head | {"variableMeasured": list(codebook)}
