"""The commands that set models against the literature."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options
from catwarp.cli.help_text import Commands
from catwarp.cli.printing import print_answer, print_table

app = Commands()


@app.command()
def effects(
    model: options.Models,
    out: options.Out,
    parameter: options.Parameters = None,
    effect: Annotated[
        list[str] | None,
        Option(
            "--effect",
            metavar="EFFECT",
            help="A bundled effect, your own TOML file, or classic for all ten. Repeat for more.",
        ),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="FOLDER", help="The folder with nosofsky1988.csv, for the effect of frequency.")
    ] = None,
    runs: Annotated[int, Option(help="Simulated participants of each model in each design.")] = 300,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run models through the classic effects of category learning."""
    result = catwarp.check_effects(
        model,
        options.by_name(parameter),
        effects=effect or "classic",
        data=data,
        runs=runs,
        seed=seed,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    table = result.tables["effects"]
    print_table(table[["effect", "model", "verdict"]])
    print_answer(result)
    if (table["error"] != "").any():
        raise typer.Exit(1)


@app.command()
def contest(
    data: Annotated[Path, Argument(metavar="FOLDER", help="The folder with the published studies' files.")],
    out: options.Out,
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help=f"{options.MODEL} Repeat for more, or leave out for all."),
    ] = None,
    parameter: options.Parameters = None,
    refit: Annotated[bool, Option("--refit", help="Fit the bundled models again. Hours, for all of them.")] = False,
    runs: Annotated[int, Option(help="Simulated participants of each model in each design.")] = 400,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score models on seven published studies, leaving out one at a time."""
    result = catwarp.contest(
        data,
        model or (),
        options.by_name(parameter),
        refit=refit,
        runs=runs,
        seed=seed,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    print_table(result.tables["contest"])
    print_answer(result)
