"""The trials in a JSON file, as jsPsych and JATOS save them: a list of objects, or several such lists in a row."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from catwarp.errors import CatwarpError

SPACE = re.compile(r"\s*")
MAX_LIST = 50


def json_rows(path: Path, text: str, max_columns: int) -> list[list[str]]:
    """The header, and a row for each object."""
    try:
        values = list(_values_in(text))
        trials = [dict(_cells(trial)) for value in values for trial in _trials_in(value, path, len(values) == 1)]
    except (json.JSONDecodeError, RecursionError) as error:
        raise CatwarpError(f"{path} is not valid JSON ({error}). Mend it there, or fetch a whole copy.") from None
    names = list(dict.fromkeys(name for trial in trials for name in trial))
    if len(names) > max_columns:
        raise CatwarpError(f"{path} has more than the limit of {max_columns} columns. Remove some.")
    return [names, *([trial.get(name, "") for name in names] for trial in trials)]


def _values_in(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)  # numbers stay as they were written
    place = 0
    while (place := _after_space(text, place)) < len(text):
        value, place = decoder.raw_decode(text, place)
        yield value


def _after_space(text: str, place: int) -> int:
    space = SPACE.match(text, place)
    return space.end() if space else place


def _trials_in(value: Any, path: Path, is_whole_file: bool = False) -> list[dict[str, Any]]:
    """An object is a trial, unless it wraps them as {"subject": 7, "trials": […]} does. They then share its fields."""
    if isinstance(value, list):
        return [trial for each in value for trial in _trials_in(each, path)]
    if not isinstance(value, dict):
        raise CatwarpError(f"{path} is not a list of trials. Save it as jsPsych's data.get().json() gives it.")
    lists = [name for name, each in value.items() if isinstance(each, list) and each and isinstance(each[0], dict)]
    if "trials" in lists or not is_whole_file:
        lists = [name for name in lists if name == "trials"]
    if not lists:
        return [value]
    if len(lists) > 1:
        raise CatwarpError(f"{path} has several lists ({', '.join(lists)}). Save the one with the trials alone.")
    shared = {name: each for name, each in value.items() if name not in lists}
    return [shared | trial for trial in _trials_in(value[lists[0]], path)]


def _cells(trial: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A field of an inner object is named as in `data.size`, and a place in a short list as in `features.0`."""
    for name, value in trial.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif isinstance(value, str):
            yield prefix + name, unicodedata.normalize("NFC", value.strip())
        else:
            yield prefix + name, "" if value is None else json.dumps(value, ensure_ascii=False)
        if isinstance(value, list) and len(value) <= MAX_LIST and all(isinstance(each, str) for each in value):
            yield from _cells({str(place): each for place, each in enumerate(value)}, f"{prefix}{name}.")
