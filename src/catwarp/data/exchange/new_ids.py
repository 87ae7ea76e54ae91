"""IDs that hide who took part, and the private key to them."""

import secrets
from pathlib import Path

import pandas as pd

from catwarp.data.sequences.sequence import KEY_COLUMNS, ParticipantKey
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import write_new
from catwarp.plumbing.table_reading import read_table
from catwarp.plumbing.table_writing import to_csv

COLUMNS = [*KEY_COLUMNS, "new_id"]

Ids = dict[ParticipantKey, str]


def choose_new_ids(everyone: list[ParticipantKey], key_file: Path) -> Ids:
    """Those in the key, if it exists. Someone who took part in several designs gets one ID."""
    people = list({(who.source, who.participant) for who in everyone})
    if key_file.exists():
        return _read_key(key_file, everyone, len(people))
    secrets.SystemRandom().shuffle(people)  # not from a seed: the order must not be recoverable
    numbers = {person: number for number, person in enumerate(people, start=1)}
    return {who: f"S{numbers[who.source, who.participant]:04}" for who in everyone}


def save_key(ids: Ids, key_file: Path) -> None:
    if not key_file.exists():
        write_new(key_file, to_csv(pd.DataFrame([(*who, new_id) for who, new_id in ids.items()], columns=COLUMNS)))


def _read_key(key_file: Path, everyone: list[ParticipantKey], n_people: int) -> Ids:
    table = read_table(key_file, COLUMNS, own_columns=COLUMNS)
    rows = table[COLUMNS].to_numpy().tolist() if set(COLUMNS) <= set(table) else []
    ids = {ParticipantKey(*who): new_id for *who, new_id in rows}
    distinct_ids = set(ids.values()) - {""}
    if ids.keys() != set(everyone) or len(distinct_ids) != n_people:
        raise CatwarpError(
            f"{key_file} exists, and is not the key of these participants. Choose another name for the key."
        )
    return {who: ids[who] for who in everyone}
