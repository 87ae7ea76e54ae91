"""TOML files that users write (designs, studies, mappings), validated once into frozen objects."""

import tomllib
import unicodedata
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from catwarp.errors import CatwarpError, unknown
from catwarp.files import read_text

LIMIT_MB = 5


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            if "format" in cls.model_fields and str(given.get("format", 1)) != "1":
                raise ValueError(f"format is {given['format']}, but this catwarp reads format 1. Upgrade it.")
            for key in given:
                if key not in cls.model_fields:
                    offered = [name for name, field in cls.model_fields.items() if not field.exclude]
                    raise ValueError(unknown("key", key, offered))
            return {key: _keyword(value, cls.model_fields[key].annotation) for key, value in given.items()}
        return given

    @classmethod
    def parse(cls, content: dict[str, Any], origin: object) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise CatwarpError(f"{origin}: {_explain(error)}") from None


def _keyword(value: Any, kind: Any) -> Any:
    """One of a key's fixed choices may come in any letter case."""
    if get_origin(kind) is not Literal or not isinstance(value, str):
        return value
    return {choice.casefold(): choice for choice in get_args(kind)}.get(value.casefold(), value)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(unicodedata.normalize("NFC", read_text(path, LIMIT_MB)))
    except tomllib.TOMLDecodeError as error:
        raise CatwarpError(
            f"{path} is not valid TOML: {error}. Use plain spaces; text needs straight quotes, decimals a point, "
            "and paths forward slashes."
        ) from None


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in first["loc"])
    if first["type"] == "value_error":
        return f"{place}: " * bool(place) + first["msg"].removeprefix("Value error, ")
    if first["type"] == "missing":
        return f"{place} is missing. Add it."
    problem = first["msg"].replace("Input should", "it should").replace("a valid tuple", "a list in [ ]")
    return f"{place} is {first['input']!r:.60}, but {problem[0].lower()}{problem[1:]}."
