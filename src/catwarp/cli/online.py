"""The commands for studies in a browser."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options
from catwarp.cli.help_text import Commands
from catwarp.cli.printing import print_table

app = Commands()

DesignOrStudy = Annotated[str, Argument(metavar="DESIGN_OR_STUDY", help=f"A study file, or a design. {options.DESIGN}")]
Participants = Annotated[int | None, Option(help="For a design: how many good sessions are wanted, if not 500.")]
Seed = Annotated[int | None, Option(help="For a design: give every session this seed, and not a fresh one.")]


@app.command()
def serve(
    study: DesignOrStudy,
    data: options.StudyData = None,
    port: Annotated[int, Option(help="With 0, any free one is taken.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. The default is this computer alone.")
    ] = "127.0.0.1",
    participants: Participants = None,
    seed: Seed = None,
    robot: options.Robot = False,
) -> None:
    """Run people in their own browsers."""
    catwarp.serve(study, data=data, port=port, host=host, participants=participants, seed=seed, robot=robot)


@app.command()
def pack(
    study: DesignOrStudy,
    out: Annotated[Path, Option(metavar="FILE", help="The archive, such as study.jzip.")],
    data: Annotated[
        Path | None, Option(metavar="FOLDER", help="Fill only the places that these unpacked sessions leave open.")
    ] = None,
    participants: Participants = None,
    seed: Seed = None,
    robot: Annotated[bool, Option("--robot", help="A program will press the keys, so it needs no consent.")] = False,
) -> None:
    """Write an archive to import into JATOS."""
    print(f"Wrote {catwarp.pack(study, out=out, data=data, participants=participants, seed=seed, robot=robot)}")


@app.command()
def unpack(
    study: DesignOrStudy,
    results: Annotated[list[Path], Argument(metavar="RESULTS", help="JATOS's export, or a participant's download.")],
    data: options.StudyData = None,
    participants: Participants = None,
    robot: options.Robot = False,
) -> None:
    """Turn JATOS's results into sessions. Exits with 1 if any needs attention."""
    result = catwarp.unpack(study, results, data=data, participants=participants, robot=robot)
    if len(result.sessions):
        print_table(result.sessions)
    for problem in result.problems:
        print(f"PROBLEM  {problem}")
    print(f"Sessions: {len(result.sessions)}. Problems: {len(result.problems)}.")
    raise typer.Exit(1 if result.problems else 0)
