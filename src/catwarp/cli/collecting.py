"""The commands that collect data, in the lab and online, and that bring it in and out."""

import sys
from os import PathLike
from typing import Any

import click

import catwarp
from catwarp.cli.deriving import app, command
from catwarp.cli.printing import print_table
from catwarp.errors import CatwarpError
from catwarp.wording import counted

study = click.Group("study", help="Run a whole study from one file.")
app.add_command(study)


@command("run_session")
def run(**given: Any) -> None:
    """Run one person in a PsychoPy window."""
    _close(catwarp.run_session(**given), "give the same command with --resume")


def _close(session: "catwarp.SessionResult", how_to_resume: str) -> None:
    print(f"{session.status.capitalize()}: {session.trials} trials are in {session.path}")
    if session.next_session:
        print(session.next_session)
    if session.status in ("quit", "terminated"):
        print(f"To continue, {how_to_resume}.")
        sys.exit(1)


@command("calibrate", n_positional=0)
def calibrate(**given: Any) -> None:
    """Measure this screen, and test its timing. Exits with 1 if that needs attention."""
    calibration = catwarp.calibrate(**given)
    for name, value in calibration.items():
        if name != "problems":
            print(f"{name.replace('_', ' ')}: {value}")
    for problem in calibration["problems"]:
        print(f"PROBLEM  {problem}")
    sys.exit(1 if calibration["problems"] else 0)


@command("new_study", group=study)
def study_new(**given: Any) -> None:
    """Write a commented study file to edit."""
    print(f"Wrote {catwarp.new_study(**given)}")


@command("copy_example_study", group=study)
def study_example(**given: Any) -> None:
    """Write a whole study to try and to edit."""
    print(f"Wrote {catwarp.copy_example_study(**given)} and design.toml beside it. Its first lines say how to try it.")


@command("run_next", group=study)
def study_next(**given: Any) -> None:
    """Run this booth's next participant."""
    can_ask = sys.stdin is not None and sys.stdin.isatty()
    session = catwarp.run_next(**given, ask=click.prompt if can_ask else None)
    _close(session, "start it again" if can_ask else "start it again with --resume")


@command("study_status", group=study)
def study_status(roster: bool = False, **given: Any) -> None:
    """Count the people in each cell, and say who is due and who is overdue.

    Args:
        roster: List every participant, past and planned.
    """
    status = catwarp.study_status(**given)
    print_table(status.roster if roster else status.cells)
    if len(status.returning) and not roster:
        print("\nBetween two sessions:")
        print_table(status.returning)


@command("exclude_participant", n_positional=2, group=study)
def study_exclude(**given: Any) -> None:
    """Exclude a participant, who stays on record and is replaced in the same cell."""
    print(f"Wrote {catwarp.exclude_participant(**given)}. Delete it to undo this.")


@command("list_bonuses", group=study)
def study_bonuses(**given: Any) -> None:
    """List the bonuses to pay, as lines to paste into Prolific's box for bulk payments."""
    bonuses = catwarp.list_bonuses(**given)
    for row in bonuses.itertuples():
        print(f"{row.id},{row.amount:.2f}")
    for currency, amounts in bonuses.groupby("currency")["amount"]:
        print(f"That is {currency}{amounts.sum():,.2f} for {counted(len(amounts), 'participant')}.", file=sys.stderr)


@command("check_data")
def check(**given: Any) -> None:
    """Look for faults in the booths' data. Exits with 1 if any needs attention."""
    result = catwarp.check_data(**given)
    for row in result.findings.itertuples():
        print(f"{'settled' if row.settled else 'PROBLEM'}  {row.fault}  {row.participant}: {row.detail}")
    problems = len(result.findings) - result.findings["settled"].sum()
    print(f"Sessions checked: {result.sessions}. Problems: {problems}.")
    sys.exit(1 if problems else 0)


@command("serve")
def serve(**given: Any) -> None:
    """Run people in their own browsers."""
    catwarp.serve(**given)


@command("pack")
def pack(**given: Any) -> None:
    """Write an archive to import into JATOS."""
    print(f"Wrote {catwarp.pack(**given)}")


@command("unpack", n_positional=2)
def unpack(**given: Any) -> None:
    """Turn JATOS's results into sessions. Exits with 1 if any needs attention."""
    result = catwarp.unpack(**given)
    if len(result.sessions):
        print_table(result.sessions)
    for problem in result.problems:
        print(f"PROBLEM  {problem}")
    print(f"Sessions: {len(result.sessions)}. Problems: {len(result.problems)}.")
    sys.exit(1 if result.problems else 0)


@command("import_data", "start_mapping")
def import_(out: PathLike[str] | None = None, start: bool = False, **given: Any) -> None:
    """Turn other programs' files into a trial table.

    Args:
        out: The folder for the trial table, its design and the account of every row.
        start: Write a starter mapping from the first file.
    """
    if start and out is not None:
        raise CatwarpError("--start only writes a mapping. Leave out --out until you have edited that.")
    if start:
        print(f"Wrote {catwarp.start_mapping(**given)}. Edit it, then give --out instead of --start.")
        return
    if "encoding" in given:
        raise CatwarpError("--encoding is for --start. Leave it out, and set `encoding` in the mapping.")
    if out is None:
        raise CatwarpError("Give --out for the trial table, or --start to write a mapping first.")
    result = catwarp.import_data(**given, out=out)
    print_table(result.summary)
    n_people = result.trials["participant"].nunique()
    print(f"There are {counted(len(result.trials), 'trial')} of {counted(n_people, 'participant')}.")
    print(f"The trial table and the account of every row are in {out}")


@command("export_data")
def export(**given: Any) -> None:
    """Write a Psych-DS data set for sharing, or BIDS events."""
    print(f"Wrote {catwarp.export_data(**given)}")
