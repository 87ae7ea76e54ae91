"""The commands of a booth and of the end of the day."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options as o

app = typer.Typer()
study = typer.Typer(help="Run a whole study from one file.", no_args_is_help=True)
app.add_typer(study, name="study")


def _close(session: Any, how_to_resume: str) -> None:
    print(f"{session.status.capitalize()}: {session.trials} trials are in {session.path}")
    if session.status in ("quit", "terminated"):
        print(f"To continue, {how_to_resume}.")
        raise typer.Exit(1)


@app.command()
def run(
    design: o.Design,
    participant: Annotated[str, Option(help="The participant's ID.")],
    data: Annotated[Path, Option(help="The folder for the session's two files.")],
    screen_width_cm: o.Width = None,
    seed: o.FreshSeed = None,
    resume: o.Resume = False,
    keys: Annotated[str | None, Option(help="The key for each category, such as b,a.")] = None,
    features: Annotated[str | None, Option(help="The feature that shows each dimension.")] = None,
    practice: o.Practice = False,
    robot: o.Robot = False,
) -> None:
    """Run one person in a PsychoPy window."""
    session = catwarp.run_session(
        design,
        participant,
        data,
        screen_width_cm=screen_width_cm,
        seed=seed,
        resume=resume,
        keys=o.listed(keys),
        features=o.listed(features),
        practice=practice,
        robot=robot,
    )
    _close(session, "give the same command with --resume")


@app.command()
def calibrate(
    ruler_cm: Annotated[float | None, Option(help="Match this length on a ruler, not a bank card.")] = None,
    test_only: Annotated[bool, Option("--test-only", help="Run the self-test, and store nothing.")] = False,
) -> None:
    """Measure this screen, and test its timing."""
    for name, value in catwarp.calibrate(ruler_cm=ruler_cm, test_only=test_only).items():
        print(f"{name.replace('_', ' ')}: {value}")


@study.command("new")
def study_new(file: o.StudyFile) -> None:
    """Write a commented study file to edit."""
    print(f"Wrote {catwarp.new_study(file)}")


@study.command("next")
def study_next(
    file: o.StudyFile,
    booth: Annotated[str | None, Option(help="This computer's booth. It is remembered.")] = None,
    resume: o.Resume = False,
    abandon: Annotated[bool, Option("--abandon", help="Give up an interrupted session and replace it.")] = False,
    screen_width_cm: o.Width = None,
    practice: o.Practice = False,
    robot: o.Robot = False,
) -> None:
    """Run this booth's next participant."""
    session = catwarp.run_next(
        file,
        booth=booth,
        resume=resume,
        abandon=abandon,
        screen_width_cm=screen_width_cm,
        practice=practice,
        robot=robot,
        ask=typer.prompt if sys.stdin and sys.stdin.isatty() else None,
    )
    _close(session, "start it again" + " with --resume" * (not sys.stdin or not sys.stdin.isatty()))


@study.command("status")
def study_status(
    file: o.StudyFile,
    data: Annotated[Path | None, Option(help="The folder with the booths' data, if not the study's.")] = None,
    roster: Annotated[bool, Option("--roster", help="List every participant, past and planned.")] = False,
) -> None:
    """Count the sessions in each cell."""
    status = catwarp.study_status(file, data=data)
    o.show(status.roster if roster else status.cells)


@study.command("exclude")
def study_exclude(
    file: o.StudyFile,
    participant: Annotated[str, Argument(metavar="ID")],
    reason: Annotated[str, Option(help="Why. Reports list it.")],
) -> None:
    """Exclude a participant, who stays on record and is replaced in the same cell."""
    print(f"Wrote {catwarp.exclude_participant(file, participant, reason)}. Delete it to undo this.")


@app.command()
def check(
    data: o.Data,
    study: o.Study = None,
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
