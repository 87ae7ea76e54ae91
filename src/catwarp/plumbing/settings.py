"""TOML files that users write (designs, studies, mappings), validated once into frozen objects."""

import json
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import read_text

LIMIT_MB = 5
TELLING_KEYS = {"design": "phases", "study": "booths", "mapping": "columns"}  # only that kind of file has the key
WHERE_TO_FIND = {
    "design": "Give the name or the file of a design; `catwarp study next` runs a study.",
    "study": "`catwarp study new` writes one; `catwarp run` runs a single design.",
    "mapping": "`catwarp import --start` writes one.",
}
NEEDED = {  # by pydantic's name for the fault
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "a whole number"),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], "a number, such as 0.5"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "true or false"),
    **dict.fromkeys(["dict_type", "model_type"], "a table, such as {{ key = value }}"),
    "string_type": "text in quotes",
    "tuple_type": "a list in [ ]",
    "literal_error": "{expected}",
    "greater_than": "above {gt:,.15g}",
    "greater_than_equal": "at least {ge:,.15g}",
    "less_than_equal": "at most {le:,.15g}",
}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if "format" in cls.model_fields and str(given.get("format", 1)) != "1":
            raise ValueError(f"format is {given['format']}, but this catwarp reads format 1. Upgrade it.")
        for key in given:
            if key not in cls.model_fields:
                offered = [name for name, field in cls.model_fields.items() if not field.exclude]
                raise ValueError(unknown("key", key, offered))
        return cls.spell_out({key: _keywords(value, cls.model_fields[key].annotation) for key, value in given.items()})

    @classmethod
    def spell_out(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other keys. Keywords are in their proper letter case by now."""
        return given

    @classmethod
    def parse(cls, content: dict[str, Any], origin: object) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise CatwarpError(f"{origin}: {_explain(error)}") from None


def _keywords(value: Any, kind: Any) -> Any:
    """One of a key's fixed choices may come in any letter case, also inside a table."""
    if get_origin(kind) is dict and isinstance(value, dict):
        key_kind, value_kind = get_args(kind)
        return {_keywords(key, key_kind): _keywords(each, value_kind) for key, each in value.items()}
    if get_origin(kind) is Literal and isinstance(value, str):
        return in_proper_case(value, get_args(kind))
    return value


def in_proper_case(word: str, keywords: Iterable[str]) -> str:
    """The keyword that `word` is in some letter case, or else `word` itself."""
    return {each.casefold(): each for each in keywords}.get(word.casefold(), word)


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    """`kind` is design, study or mapping."""
    try:
        content = tomllib.loads(unicodedata.normalize("NFC", read_text(path, LIMIT_MB)))
    except tomllib.TOMLDecodeError as error:
        raise CatwarpError(
            f"{path} is not valid TOML: {error}. Use plain spaces; text needs straight quotes, decimals a point, "
            "and paths forward slashes."
        ) from None
    for other, key in TELLING_KEYS.items():
        if key in content and TELLING_KEYS[kind] not in content:
            raise CatwarpError(f"{path} is a {other} file, but this needs a {kind}. {WHERE_TO_FIND[kind]}")
    return content


def _explain(error: ValidationError) -> str:
    """The first fault, in the words of someone who edits a TOML file."""
    first = error.errors()[0]
    fault, limits = first["type"], first.get("ctx", {})
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in first["loc"] if part != "[key]")
    if fault == "value_error":
        return f"{place}: {limits['error']}" if place else str(limits["error"])
    if fault == "missing":
        return f"{place} is missing. Add it."
    if fault == "too_short":
        return f"{place} lists {limits['actual_length']}, but needs at least {limits['min_length']}. Add to it."
    if fault == "too_long":
        return f"{place} lists more than the limit of {limits['max_length']:,}. Remove some."
    given = json.dumps(first["input"], ensure_ascii=False, default=str)[:60]
    if fault not in NEEDED:
        return f"{place} cannot be {given}. Correct it."
    return f"{place} is {given}, but must be {NEEDED[fault].format_map(limits)}."
