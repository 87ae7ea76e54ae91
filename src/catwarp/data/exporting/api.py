"""Writes a Psych-DS data set, which catwarp reads back to the same analysis; or else BIDS events."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from catwarp.arguments import with_shared_arguments
from catwarp.data.dataset import Data, DataLike, read_to_export
from catwarp.data.exclusions import without_typed_text
from catwarp.data.exporting.answers import (
    Participants,
    left_out_cautions,
    participants_to_export,
    question_names,
    shared_answers,
    with_only_answers,
)
from catwarp.data.exporting.bids import write_bids
from catwarp.data.exporting.file_names import alphanumeric, unused
from catwarp.data.exporting.new_ids import Ids, choose_new_ids, refuse_a_second_key, save_key
from catwarp.data.exporting.reidentification import reidentification_cautions, revealing_seeds, without_the_booth
from catwarp.data.reading import exports
from catwarp.data.reading.record_files import EXPORTED_RECORDS
from catwarp.data.records import PRACTICE, ImportRecord
from catwarp.data.sequences.retention import visits
from catwarp.data.sequences.sequence import KEY_COLUMNS, ParticipantKey, source_notices
from catwarp.data.session_record import SessionRecord, TaskRecord
from catwarp.design.columns import COLUMNS, IMPORTED_COLUMNS, optional_columns
from catwarp.design.design_file import Designs, as_toml, load_designs
from catwarp.errors import CatwarpError, unknown, warn
from catwarp.files.disk import PathLike, short_enough, to_json
from catwarp.files.output import Output, open_output

# The fields of a record, and of its parts. A field that is not named here is never exported.
SHARED_FIELDS = [
    *("catwarp", "format", "source", "condition", "seed", "status", "complete", "trials", "blocks"),
    *("reached_criterion", "parameters", "assumptions", "software", "design", "runs", "first_trial"),
    *("screen", "pixels", "width_cm", "refresh_hz", "vsync", "keyboard", "words", "varied"),
    *("online", "host", "browser", "pixel_ratio", "full_screen", "interruptions", "trial", "cause", "later_screens"),
    *("webdriver", "untrusted_events", "pastes", "card_was_adjusted"),
    *("attention_checks", "asked", "pressed", "points", "bonus", "forms", "stage", "done", "passed", "ended_session"),
    *("answers", "earlier_tries", "strategy"),  # of which `with_only_answers` has left what may be shared
]
PRIVATE_FIELDS = {  # by the word that includes them
    "text": [],
    "dates": ["consented", "started", "ended", "calibrated", "at"],
    "machines": ["machine", "agent"],
    "recruitment": ["recruitment_id", "recruitment_details"],
}
# The fields that have fields.
PARTS = ("runs", "screen", "online", "browser", "interruptions", "later_screens", "forms", "attention_checks")


@with_shared_arguments
def export_data(
    data: DataLike,
    *,
    out: PathLike,
    name: str = "catwarp",
    description: str = "",
    new_ids: PathLike | None = None,
    include: Sequence[str] = (),
    design: Designs | None = None,
    study: PathLike | None = None,
    bids: bool = False,
) -> Path:
    """Write the included participants as a Psych-DS data set for sharing, or as BIDS events.

    Unfinished sessions are written too, and are listed as excluded, unless the person left an online session.

    Args:
        out: The folder for the data set.
        name: The data set's name.
        description: A sentence or two about it.
        new_ids: A private file, outside `out`. IDs are then replaced at random, and the key is written there. Those
            who are in it already keep their new IDs, and others are added.
        include: What to export although it could identify someone: "text", "dates", "machines", "recruitment", or the
            name of one question. In Python, give a list.
        bids: Write BIDS events, to join with a recording of EEG or of the eyes. catwarp does not read these back.

    Returns:
        The folder of the data set.

    Example:
        >>> trials = catwarp.simulate_participants("shj-1", "alcove", n=3, seed=1).trials
        >>> catwarp.export_data(trials, out="osf", new_ids="private-key.csv").name
        'osf'
    """
    if isinstance(include, str):
        include = [include]
    for word in include:
        if bids and PRIVATE_FIELDS.get(word):
            raise CatwarpError(f"BIDS events have no records, which would hold the {word}. Leave out --include {word}.")
    if new_ids is not None and Path(new_ids).resolve().is_relative_to(Path(out).resolve()):
        raise CatwarpError(f"The key {new_ids} would be shared with the data. Put it outside {out}.")
    command = "export --bids" if bids else "export"
    with open_output(out, command, exports.DESCRIPTION, reads=[design], is_shared=True) as output:
        data = read_to_export(data, design, study)
        output.refuse_to_replace(_tables_in_use(data))
        shared = shared_answers(data, _included_questions(data, include), load_designs(design))
        warn(left_out_cautions(data, shared))
        data = with_only_answers(shared, data)
        excluded = data.excluded[data.excluded["source"] != PRACTICE]
        everyone = list(dict.fromkeys([sequence.key for sequence in data.sequences] + _keys_in(excluded)))
        ids = {who: who.participant for who in everyone}
        if new_ids is not None:
            refuse_a_second_key(Path(new_ids), output.folder)
            ids = choose_new_ids(everyone, Path(new_ids))
            warn(reidentification_cautions(data))
            data = _without_revealing_seeds(data)
        excluded = _shareable_exclusions(excluded, ids, with_text="text" in include)
        codebook = _codebook(data, with_unknown="text" in include)
        rows = _rows_by_participant(data, ids)
        people = participants_to_export(data, ids, shared)

        about = _description(data, name, description, codebook)
        if bids:
            write_bids(output, data, rows, ids, codebook, about, people)
        else:
            records = {who: _shareable_record(data, who, include, has_new_id=new_ids is not None) for who in rows}
            for who, visit in visits(data.records).items():
                records[who]["visit"] = visit
            _write_psych_ds(output, data, rows, ids, records, codebook, about, excluded, people)
        if new_ids is not None:
            save_key(ids, Path(new_ids))
        output.publish(may_be_cut=[file for file in output.drafts if Path(file).match(exports.TABLES)])
    return output.folder


def _included_questions(data: Data, include: Sequence[str]) -> list[str]:
    names = question_names(data)
    for word in include:
        if word not in PRIVATE_FIELDS and word not in names:
            raise CatwarpError(unknown("thing to include", word, [*PRIVATE_FIELDS, *names]))
    return names if "text" in include else [word for word in include if word not in PRIVATE_FIELDS]


def _tables_in_use(data: Data) -> list[Path]:
    """The files whose trials are exported. An earlier export that only repeats other data is not among them."""
    in_use = {id(record) for record in data.records.values()}
    return [file.path for file in data.raw_tables.files if id(file.record) in in_use]


def _without_revealing_seeds(data: Data) -> Data:
    """Set each seed that could give away an old ID to 0, as in a table that has no seeds."""
    revealing = revealing_seeds(data)
    records = {
        who: record.model_copy(update={"seed": 0}) if record and who in revealing else record
        for who, record in data.records.items()
    }
    seeds = data.trials["seed"].mask(pd.MultiIndex.from_frame(data.trials[KEY_COLUMNS]).isin(revealing), 0)
    return replace(data, records=records, trials=data.trials.assign(seed=seeds))


def _write_psych_ds(
    output: Output,
    data: Data,
    rows: dict[ParticipantKey, list[int]],
    ids: Ids,
    records: dict[ParticipantKey, dict[str, Any]],
    codebook: dict[str, str],
    about: dict[str, Any],
    excluded: pd.DataFrame,
    people: Participants | None,
) -> None:
    output.draft(exports.CONTENTS)  # the first to appear, so that an export cut short is noticed
    trials_by_file = {}
    taken: set[str] = set()
    for who, own_rows in rows.items():
        stem = unused(f"study-{alphanumeric(who.design)}_subject-{alphanumeric(ids[who])}", taken) + "_data"
        trials = data.trials.iloc[own_rows][list(codebook)].sort_values("trial")
        output.table(f"data/{stem}.csv", trials.assign(participant=ids[who]))
        trials_by_file[f"data/{stem}.csv"] = len(trials)
        record = records[who] | {"participant": ids[who], "excluded": excluded.to_dict("records")}
        output.text(f"{EXPORTED_RECORDS}/{stem}.json", to_json(record))
    _write_designs(output, data)
    entries = pd.DataFrame(codebook.items(), columns=["variable", "meaning"])
    if people:
        output.table(exports.PARTICIPANTS, people.table)
        of_people = pd.DataFrame(people.codebook.items(), columns=entries.columns)
        entries = pd.concat([entries.assign(table="trials"), of_people.assign(table="participants")], ignore_index=True)
    output.table(exports.CODEBOOK, entries)
    output.table(exports.EXCLUSIONS, excluded)
    output.text(exports.DESCRIPTION, to_json(about))
    output.text(exports.CONTENTS, exports.contents_as_json({file: trials_by_file.get(file) for file in output.drafts}))


def _keys_in(table: pd.DataFrame) -> list[ParticipantKey]:
    return [ParticipantKey(*row) for row in table[KEY_COLUMNS].to_numpy()]


def _shareable_exclusions(excluded: pd.DataFrame, ids: Ids, with_text: bool) -> pd.DataFrame:
    reasons = excluded["reason"] if with_text else excluded["reason"].map(without_typed_text)
    shareable = excluded.assign(participant=[ids[who] for who in _keys_in(excluded)], reason=reasons)
    return shareable.sort_values("participant", kind="stable")  # and no longer in the order of the old IDs


def _codebook(data: Data, with_unknown: bool) -> dict[str, str]:
    """The columns to export, with their meanings. An unknown one could hold anything, so it counts as typed text."""
    known = dict(COLUMNS)
    for name, meaning in IMPORTED_COLUMNS.items():  # a lab's own column of such a name could hold dates
        if name in data.trials and data.trials[name].dropna().astype(str).str.fullmatch(r"\d{0,3}").all():
            known[name] = meaning
    for design in data.designs.values():
        known |= optional_columns(design)
        known |= {name: f"The item's level on the dimension {name}" for name in design.dimension_names}
        known |= {f"p_{name}": f"A model's probability of {name}, before feedback" for name in design.categories}
        if "predicted" in optional_columns(design):
            known["p_predicted"] = "A model's probability of the level that was predicted, before feedback"
    columns = [name for name in data.trials if name != "stream"]
    if "stream" in data.trials:
        columns.append("stream")  # it is never empty, so no line ends in a comma
    return {name: known.get(name, "From the original files") for name in columns if with_unknown or name in known}


def _shareable_record(data: Data, who: ParticipantKey, include: Sequence[str], has_new_id: bool) -> dict[str, Any]:
    fields = SHARED_FIELDS + [field for word in include for field in PRIVATE_FIELDS.get(word, [])]
    record = data.records.get(who) or ImportRecord.new(data.designs[who.design], source=who.source)
    content = _only(fields, record.as_dict())
    if who in data.tasks and isinstance(record, SessionRecord):  # with the rules that this analysis had
        content["task"] = data.tasks[who].model_dump(include=set(TaskRecord.model_fields), exclude_none=True)
    return without_the_booth(content) if has_new_id and "machines" not in include else content


def _rows_by_participant(data: Data, ids: Ids) -> dict[ParticipantKey, list[int]]:
    """Each participant's rows, in the order of the exported IDs, so that the files' times hide the old order."""
    rows: dict[ParticipantKey, list[int]] = defaultdict(list)
    for sequence in data.sequences:
        rows[sequence.key] += sequence.rows.tolist()
    return {who: rows[who] for who in sorted(rows, key=lambda who: (ids[who], who.design))}


def _only(fields: list[str], part: dict[str, Any]) -> dict[str, Any]:
    """These fields of a record, and of the parts inside it."""
    kept = {name: value for name, value in part.items() if name in fields}
    for name in PARTS:
        if isinstance(kept.get(name), list):
            kept[name] = [_only(fields, each) for each in kept[name]]
        elif kept.get(name):
            kept[name] = _only(fields, kept[name])
    return kept


def _write_designs(output: Output, data: Data) -> None:
    taken: set[str] = set()
    for name, design in sorted(data.designs.items()):
        output.text(f"materials/designs/{unused(short_enough(name), taken)}.toml", as_toml(design))


def _description(data: Data, name: str, description: str, codebook: dict[str, str]) -> dict[str, Any]:
    text = description or f"Category learning: {data.n_people} participants in {', '.join(data.designs)}."
    notices = source_notices(sequence.source for sequence in data.sequences)
    return {
        "@context": "https://schema.org",
        "@type": "Dataset",
        "name": name,
        "description": " ".join([text, *notices]),
        "variableMeasured": list(codebook),
    }
