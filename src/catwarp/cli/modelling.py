"""The commands that show designs and models, and that run models."""

import sys
from os import PathLike
from typing import Any

import catwarp
from catwarp.cli.deriving import command
from catwarp.cli.printing import print_answer, print_rows
from catwarp.errors import CatwarpError

ONLY_FOR_A_STUDY = {"vary": "--vary", "effects": "--effect", "pilot": "--pilot"}


@command("list_designs")
def designs(copy: PathLike[str] | None = None, preview: PathLike[str] | None = None, **given: Any) -> None:
    """List, copy or preview designs.

    Args:
        copy: Copy DESIGN to this file. Without a design, write a commented template.
        preview: Draw DESIGN's stimuli and structure in this folder.
    """
    design = given.get("design")
    if not copy and not preview:
        print_rows(catwarp.list_designs(design), "{design}: {description}\n    {structure}\n    {source}")
    if copy:
        print(f"Wrote {catwarp.copy_design(design, copy)}")
    if preview:
        to_show = design or copy
        if to_show is None:
            raise CatwarpError("--preview needs a design. Name one, such as aha-goldstone-1.")
        print_answer(catwarp.preview_design(to_show, out=preview))


@command("list_models")
def models(check: bool = False, **given: Any) -> None:
    """List models with their parameters and sources, or check one.

    Args:
        check: Test that MODEL keeps the rules of all models.
    """
    for name, rows in catwarp.list_models(**given).groupby("model", sort=False):
        if check:
            results = catwarp.check_model(given.get("model", name))
            print_rows(results, "{model}: {rule}: {result}")
            if not results["passed"].all():
                sys.exit(1)
        else:
            print_rows(rows.head(1), "{model}: {description}\n    Source: {source}")
            if defaults := rows["source_of_defaults"].iloc[0]:
                print(f"    Defaults: {defaults}")
            print_rows(rows, "    {parameter:<15} {default:<9} {fitting:<28} {meaning}")
            if latents := rows["latents"].iloc[0]:
                print(f"    Latent values: {latents}")


@command("simulate_participants", "simulate_study")
def simulate(**given: Any) -> None:
    """Run model participants through a design. With a study's file as DESIGN, fill its roster with them."""
    from catwarp.design.study.study_file import is_study_file  # here, so that `catwarp --help` need not load numba

    out = given["out"]
    if is_study_file(given["design"]):
        if "n" in given or not given.pop("trials", True):
            raise CatwarpError(
                "A study's roster says who is run, and all their trials are kept. Leave out -n and --no-trials."
            )
        rehearsal = catwarp.simulate_study(given.pop("design"), **given)
        n_sessions = len(rehearsal.participants)
        print(f"Simulated {n_sessions:,} sessions of {rehearsal.model} with seed {rehearsal.seed}. They are in {out}")
    elif for_a_study := [flag for name, flag in ONLY_FOR_A_STUDY.items() if name in given]:
        flag = for_a_study[0]
        raise CatwarpError(f"{flag} is for a study. Give a study file that names this design, or leave out {flag}.")
    else:
        result = catwarp.simulate_participants(**given)
        n = len(result.participants)
        print(f"Simulated {n:,} participants of {result.model} with seed {result.seed}. The tables are in {out}")


@command("predict")
def predict(**given: Any) -> None:
    """Replay recorded trials through a model, at given or at fitted values."""
    print(f"Wrote {len(catwarp.predict(**given)):,} trials to {given['out']}")
