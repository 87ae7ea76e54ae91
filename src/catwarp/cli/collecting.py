"""The commands of a booth and of the end of the day."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options
from catwarp.cli.help_text import Commands
from catwarp.cli.printing import print_table

app = Commands()
study = Commands(help="Run a whole study from one file.", no_args_is_help=True)
app.add_typer(study, name="study")


def _close(session: "catwarp.SessionResult", how_to_resume: str) -> None:
    print(f"{session.status.capitalize()}: {session.trials} trials are in {session.path}")
    if session.status in ("quit", "terminated"):
        print(f"To continue, {how_to_resume}.")
        raise typer.Exit(1)


@app.command()
def run(
    design: options.Design,
    participant: Annotated[str, Option(metavar="ID", help="The participant's ID.")],
    data: Annotated[Path, Option(metavar="FOLDER", help="The folder for the session's two files.")],
    screen_width_cm: options.Width = None,
    seed: options.FreshSeed = None,
    resume: options.Resume = False,
    keys: Annotated[str | None, Option(metavar="LIST", help="The key for each category, such as b,a.")] = None,
    features: Annotated[str | None, Option(metavar="LIST", help="The feature that shows each dimension.")] = None,
    practice: options.Practice = False,
    robot: options.Robot = False,
    screen: options.Screen = None,
    markers: options.Markers = None,
) -> None:
    """Run one person in a PsychoPy window."""
    session = catwarp.run_session(
        design,
        participant,
        data,
        screen_width_cm=screen_width_cm,
        seed=seed,
        resume=resume,
        keys=options.listed(keys),
        features=options.listed(features),
        practice=practice,
        robot=robot,
        screen=screen,
        markers=markers or None,
    )
    _close(session, "give the same command with --resume")


@app.command()
def calibrate(
    ruler_cm: Annotated[float | None, Option(help="Match this length on a ruler, not a bank card.")] = None,
    test_only: Annotated[bool, Option("--test-only", help="Test timing and keys, and store nothing.")] = False,
    screen: Annotated[int, Option(help="Which monitor, from 1. Sessions then use it too.")] = 1,
) -> None:
    """Measure this screen, and test its timing. Exits with 1 if that needs attention."""
    calibration = catwarp.calibrate(ruler_cm=ruler_cm, test_only=test_only, screen=screen)
    for name, value in calibration.items():
        if name != "problems":
            print(f"{name.replace('_', ' ')}: {value}")
    for problem in calibration["problems"]:
        print(f"PROBLEM  {problem}")
    raise typer.Exit(1 if calibration["problems"] else 0)


@study.command("new")
def study_new(file: options.StudyFile) -> None:
    """Write a commented study file to edit."""
    print(f"Wrote {catwarp.new_study(file)}")


@study.command("next")
def study_next(
    file: options.StudyFile,
    booth: Annotated[str | None, Option(metavar="NAME", help="This computer's booth. It is remembered.")] = None,
    resume: options.Resume = False,
    abandon: Annotated[bool, Option("--abandon", help="Give up an interrupted session and replace it.")] = False,
    screen_width_cm: options.Width = None,
    practice: options.Practice = False,
    robot: options.Robot = False,
    screen: options.Screen = None,
    markers: options.Markers = None,
) -> None:
    """Run this booth's next participant."""
    can_ask = sys.stdin is not None and sys.stdin.isatty()
    session = catwarp.run_next(
        file,
        booth=booth,
        resume=resume,
        abandon=abandon,
        screen_width_cm=screen_width_cm,
        practice=practice,
        robot=robot,
        screen=screen,
        markers=markers or None,
        ask=typer.prompt if can_ask else None,
    )
    _close(session, "start it again" if can_ask else "start it again with --resume")


@study.command("status")
def study_status(
    file: options.StudyFile,
    data: options.StudyData = None,
    roster: Annotated[bool, Option("--roster", help="List every participant, past and planned.")] = False,
) -> None:
    """Count the sessions in each cell."""
    status = catwarp.study_status(file, data=data)
    print_table(status.roster if roster else status.cells)


@study.command("exclude")
def study_exclude(
    file: options.StudyFile,
    participant: Annotated[str, Argument(metavar="ID", help="The participant's ID.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why. Reports list it.")],
    data: options.StudyData = None,
) -> None:
    """Exclude a participant, who stays on record and is replaced in the same cell."""
    print(f"Wrote {catwarp.exclude_participant(file, participant, reason, data=data)}. Delete it to undo this.")


@app.command()
def check(
    data: options.Data,
    study: options.Study = None,
    accept: Annotated[
        list[str] | None, Option(metavar="FAULT", help="A kind of fault that you know about, such as software.")
    ] = None,
) -> None:
    """Look for faults in the booths' data. Exits with 1 if any needs attention."""
    result = catwarp.check_data(data, study=study, accept=accept or ())
    for row in result.findings.itertuples():
        print(f"{'settled' if row.settled else 'PROBLEM'}  {row.fault}  {row.participant}: {row.detail}")
    problems = len(result.findings) - result.findings["settled"].sum()
    print(f"Sessions checked: {result.sessions}. Problems: {problems}.")
    raise typer.Exit(1 if problems else 0)
