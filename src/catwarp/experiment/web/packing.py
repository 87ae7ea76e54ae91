"""`catwarp pack`: a study as an archive for JATOS. JATOS runs no Python, so every script is worked out beforehand."""

import io
import json
import math
import uuid
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from catwarp.arguments import with_shared_arguments
from catwarp.computing.progress import Progress
from catwarp.design.design_file import DesignLike
from catwarp.design.randomness import checked_seed, order_seed
from catwarp.design.study.cells import Cell, Task
from catwarp.errors import CatwarpError, warn
from catwarp.experiment.web.client_files import client_files
from catwarp.experiment.web.online_study import OnlineStudy, load_online_study
from catwarp.experiment.web.pictures import Pictures
from catwarp.experiment.web.register import open_register
from catwarp.experiment.web.script import script_depends_on_seed, script_of, surroundings_of
from catwarp.experiment.web.welcome import welcome_of
from catwarp.files.disk import PathLike, checksum, existing_folder, writable_folder, write_atomically

SEEDS_FOR_EACH_PLACE = 2  # those who drop out use some up. After the last, they are used again
MAX_SEEDS = 2000
TRIALS_IN_5_MB = 4000  # which is all that JATOS stores for one visit, by default
PLACE_FOR_JATOS = b"<!-- JATOS -->"


@with_shared_arguments
def pack(
    study: DesignLike,
    *,
    out: PathLike,
    data: PathLike | None = None,
    participants: int | None = None,
    seed: int | None = None,
    robot: bool = False,
) -> Path:
    """Write a design or a study as an archive to import into JATOS.

    Args:
        study: A study file, or a design, its name or its path.
        out: The archive, whose name ends in .jzip. It must not exist yet.
        data: A folder of unpacked sessions. The archive then fills only the places that they leave open.
        seed: For a design, the seed of every session. Without it, each gets a fresh one.
        robot: A program will press the keys, so no consent text is needed. Say so to `unpack` too.

    Returns:
        The path of the archive.

    Example:
        >>> design = catwarp.load_design("shj-1").changed(text={"consent": "Your approved text."})
        >>> catwarp.pack(design, out="shj.jzip", participants=20).name
        'shj.jzip'
    """
    out = Path(out)
    if out.suffix.lower() not in (".jzip", ".zip") or out.is_dir():
        raise CatwarpError(f"{out} cannot be the archive. Give a file name such as study.jzip.")
    if out.exists():
        raise CatwarpError(f"{out} exists, and is left as it is. Choose another name, or remove it.")
    online = load_online_study(study, participants, seed)
    online.check_wording()
    open_places = _open_places(online, data)
    writable_folder(out.parent)
    warn([*online.cautions(for_robots=robot), *_too_long(online)])

    identity = str(uuid.uuid4())  # a fresh one, or JATOS would overwrite the study that was packed before
    folder = f"catwarp-{identity[:8]}"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{folder}.jas", json.dumps(_properties(online, identity, folder), indent=1))
        for name, file in _assets(online, welcome_of(online, identity, robot), open_places).items():
            archive.writestr(f"{folder}/{name}", file)
    write_atomically(out, content.getvalue())
    return out


def _open_places(online: OnlineStudy, data: PathLike | None) -> dict[str, int]:
    taken: Counter[str] = Counter()
    if data is not None:
        with open_register(online, existing_folder(data), source=None) as register:
            taken = register.counts()
    open_places = {cell: max(0, online.wanted - taken[cell]) for cell in online.cells}
    if not any(open_places.values()):
        raise CatwarpError(
            f"In {data}, every place of {online.name} is filled, or held by a session that was running. Unpack the"
            " latest results first, or raise `participants`."
        )
    return open_places


def _too_long(online: OnlineStudy) -> list[str]:
    longest = max(
        sum(each.design.schedule.max_trials for each in cell.rest_of_session(task.position))
        for cell in online.cells.values()
        for task in cell.tasks
    )
    if longest <= TRIALS_IN_5_MB:
        return []
    return [
        f"A session can have {longest:,} trials, which may pass JATOS's limit of 5 MB. Ask its administrator to raise"
        " jatos.resultData.maxSize."
    ]


def _assets(online: OnlineStudy, welcome: dict[str, Any], open_places: dict[str, int]) -> dict[str, bytes]:
    files = client_files(online.designs[0])
    files["index.html"] = files["index.html"].replace(PLACE_FOR_JATOS, b'<script src="jatos.js"></script>')
    files["welcome.json"] = _json(welcome)
    pictures = Pictures()
    n_seeds = min(SEEDS_FOR_EACH_PLACE * max(open_places.values()), math.ceil(MAX_SEEDS / len(online.cells)))

    def add_script(cell: Cell, task: Task, seed: int) -> str:
        script = script_of(task.design, seed, pictures, task.position)
        content = _json(script | surroundings_of(task.design, online.record_of_task(cell, task), online.sessions))
        name = f"scripts/{checksum(content)[:16]}.json"
        files[name] = content
        return name

    cells = []
    with Progress("Packing", n_seeds * len(online.cells)) as progress:
        for name, cell in online.cells.items():
            tickets = []
            scripts: dict[int, str] = {}  # the latest of each task
            for _ in range(n_seeds):
                first_seed = checked_seed(online.seed)
                tasks = []
                for task in cell.tasks:
                    seed = online.seed_for(task, first_seed)
                    if task.position not in scripts or script_depends_on_seed(task.design):
                        scripts[task.position] = add_script(cell, task, seed)
                    tasks.append({"order_seed": order_seed(seed, task.position), "script": scripts[task.position]})
                tickets.append({"seed": first_seed, "tasks": tasks})
                progress.update()
            about = {"name": name, "version": online.versions[name], "wanted": open_places[name]}
            cells.append(about | {"sessions": [task.session for task in cell.tasks], "tickets": tickets})
    sessions = range(1, online.sessions.count + 1)
    places = {
        "idle_minutes": online.settings.idle_minutes,
        "exits": [{ending: way._asdict() for ending, way in online.settings.exits(each).items()} for each in sessions],
        "gaps": [online.sessions.days_before(each) for each in sessions[1:]],
        "keeps_absentees": online.sessions.if_missed == "keep",
        "attention_limit": online.attention_limit,
        "cells": cells,
    }
    return files | pictures.files | {"places.json": _json(places)}


def _properties(online: OnlineStudy, identity: str, folder: str) -> dict[str, Any]:
    component = {
        "uuid": str(uuid.uuid4()),
        "title": "Session",
        "htmlFilePath": "index.html",
        "active": True,
        "reloadable": True,
    }
    batch = {
        "uuid": str(uuid.uuid4()),
        "title": "Default",
        "active": True,
        "allowedWorkerTypes": ["Jatos", "GeneralMultiple"],
    }
    study = {"uuid": identity, "title": online.name, "dirName": folder}
    return {"version": "3", "data": study | {"componentList": [component], "batchList": [batch]}}


def _json(content: Any) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()
