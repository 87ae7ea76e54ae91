"""What catwarp remembers about this computer."""

import json
import os
import platform
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from catwarp.errors import CatwarpError
from catwarp.plumbing.files import to_json, write_atomically


def home() -> Path:
    # Named after the computer, because booths may share one home folder over a network.
    return Path(os.environ.get("CATWARP_HOME") or user_config_path("catwarp")) / platform.node()


def recall(name: str) -> dict[str, Any]:
    path = home() / f"{name}.json"
    if not os.path.isfile(path):  # unlike Path.is_file, this allows for a home that cannot be entered
        return {}
    try:
        content = json.loads(path.read_text("utf-8-sig"))
    except ValueError:
        content = None
    if not isinstance(content, dict) or content.get("format") != 1:
        raise CatwarpError(f"{path} is damaged, or from a newer catwarp. Delete it, or upgrade.")
    return content


def remember(name: str, content: dict[str, Any]) -> None:
    try:
        home().mkdir(parents=True, exist_ok=True)
        write_atomically(home() / f"{name}.json", to_json({"format": 1} | content))
    except OSError as error:
        raise CatwarpError(
            f"Cannot keep this computer's {name} in {home()}: {error.strerror}. Set the environment variable"
            " CATWARP_HOME to a folder that you can write in."
        ) from None
