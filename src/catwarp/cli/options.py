"""The arguments that commands share, so that each means the same everywhere."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from catwarp.errors import CatwarpError

DESIGN = "A bundled design's name, or a TOML file."
MODEL = "A bundled model's name, or your own .py file."

Design = Annotated[str, Argument(metavar="DESIGN", help=DESIGN)]
Data = Annotated[list[Path], Argument(metavar="DATA", help="Trial tables, or folders that hold them.")]
StudyFile = Annotated[Path, Argument(metavar="STUDY", help="The study's TOML file.")]
StudyData = Annotated[
    Path | None, Option("--data", metavar="FOLDER", help="The folder with the sessions, if not the study's own.")
]
DataDesign = Annotated[
    list[str] | None,
    Option("--design", metavar="DESIGN", help=f"For a table without a JSON record, once for each design. {DESIGN}"),
]
Study = Annotated[
    Path | None, Option("--study", metavar="FILE", help="The study file with the exclusion rules, if not found.")
]
Model = Annotated[str, Option("--model", "-m", metavar="MODEL", help=MODEL)]
Models = Annotated[list[str], Option("--model", "-m", metavar="MODEL", help=f"{MODEL} Repeat for more.")]
Parameters = Annotated[
    list[str] | None,
    Option("--parameter", "-p", metavar="NAME=VALUE", help="Set a parameter: c=5, w=0.7,0.3 or gcm:c=5."),
]
Free = Annotated[list[str] | None, Option("--free", metavar="NAME", help="Also fit this parameter.")]
Bounds = Annotated[list[str] | None, Option("--bounds", metavar="NAME=LOW:HIGH", help="Fit within these bounds.")]
SameResponding = Annotated[
    bool,
    Option(
        "--same-responding/--own-responding",
        help="Fit in every model each response option that any of them fits, or in each only its own and a lapse.",
    ),
]
Vary = Annotated[
    list[str] | None, Option("--vary", metavar="NAME=LOW:HIGH", help="The range of simulated people's values.")
]
Effort = Annotated[int, Option("--effort", help="Search this many times as long for the best fit.")]
Out = Annotated[Path, Option("--out", metavar="FOLDER", help="The folder for the results.")]
Seed = Annotated[int, Option("--seed", help="The same seed gives the same result.")]
FreshSeed = Annotated[int | None, Option("--seed", help="Without one, a fresh seed is drawn and recorded.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", help="Processes to use. Without it, long work uses all cores.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="The address of a Dask scheduler to run on.")
]
Width = Annotated[float | None, Option("--screen-width-cm", help="Without it, the stored calibration is used.")]
Screen = Annotated[
    int | None, Option("--screen", help="Which monitor, from 1. Without it, the calibrated one is used.")
]
Markers = Annotated[
    list[str] | None,
    Option("--markers", metavar="DEVICE", help="In place of the design's: lsl, serial:PORT, FILE.py:FUNCTION or none."),
]
Practice = Annotated[bool, Option("--practice", help="A practice run: marked, and never analysed.")]
Robot = Annotated[bool, Option("--robot", help="A program presses the keys: mark the data as simulated.")]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted session.")]


def by_name(given: list[str] | None) -> dict[str, str]:
    """From a repeated option of the form NAME=VALUE."""
    found: dict[str, str] = {}
    for each in given or ():
        name, equals, value = (part.strip() for part in each.partition("="))
        if not (name and equals and value):
            raise CatwarpError(f"{each!r} is not NAME=VALUE. Write it like c=5, without spaces.")
        if found.setdefault(name, value) != value:
            raise CatwarpError(f"{name} is given twice. Give it once.")
    return found


def was_given(context: Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def listed(given: str | None) -> list[str]:
    return [part.strip() for part in given.split(",")] if given else []
