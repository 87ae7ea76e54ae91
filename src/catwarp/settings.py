"""TOML files that users write (designs, studies, mappings), validated once into frozen objects."""

import tomllib
from pathlib import Path
from typing import Any, Self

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
            if "format" in cls.model_fields and given.get("format", 1) != 1:
                raise ValueError(f"format is {given['format']}, but this catwarp reads format 1. Upgrade it.")
            for key in given:
                if key not in cls.model_fields:
                    offered = [name for name, field in cls.model_fields.items() if not field.exclude]
                    raise ValueError(unknown("key", key, offered))
        return given

    @classmethod
    def parse(cls, content: dict[str, Any], origin: object) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise CatwarpError(f"{origin}: {_explain(error)}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, LIMIT_MB))
    except tomllib.TOMLDecodeError as error:
        raise CatwarpError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, decimals a point, "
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
