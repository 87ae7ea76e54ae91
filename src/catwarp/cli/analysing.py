"""The commands that take data to a result."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options as o
from catwarp.errors import CatwarpError

app = typer.Typer()


@app.command()
def replicate(
    out: o.Out,
    runs: Annotated[int, Option(help="Simulated participants of each model in each experiment.")] = 200,
    refit: Annotated[bool, Option("--refit", help="Fit every model again. About two hours of one core.")] = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    scheduler: o.Scheduler = None,
) -> None:
    """Compare every model with the people of Aha & Goldstone (1992)."""
    result = catwarp.replicate(out=out, runs=runs, refit=refit, seed=seed, jobs=jobs, scheduler=scheduler)
    o.show(result.tables["agreement"][["design", "model", "r", "rmse", "critical_items"]])
    print(f"Wrote {result.path}")


@app.command()
def report(
    data: o.Data,
    out: o.Out,
    model: Annotated[list[str] | None, Option("--model", "-m", help=f"{o.MODEL} Repeat for more.")] = None,
    parameter: o.Parameters = None,
    fits: Annotated[Path | None, Option(help="Use the parameters that `catwarp fit` left in this folder.")] = None,
    design: o.DataDesign = None,
    study: o.Study = None,
    seed: o.Seed = 0,
) -> None:
    """Write one page that compares participants with models."""
    result = catwarp.report(
        data, model or (), o.pairs(parameter), fits=fits, design=design, study=study, seed=seed, out=out
    )
    print(f"Wrote {result.path}")


@app.command("import")
def import_(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Another program's files, or their folder.")],
    mapping: Annotated[Path, Option(help="The TOML file that says what their columns mean.")],
    out: Annotated[Path | None, Option(help="The folder for the trial table.")] = None,
    start: Annotated[bool, Option("--start", help="Write a starter mapping from the first file.")] = False,
    encoding: Annotated[str, Option(help="With --start: the files' encoding, such as utf-16.")] = "utf-8-sig",
) -> None:
    """Turn other programs' files into a trial table."""
    if start:
        print(
            f"Wrote {catwarp.start_mapping(files, mapping, encoding=encoding)}. Edit it, then give --out"
            " instead of --start."
        )
    elif out is None:
        raise CatwarpError("Give --out for the trial table, or --start to write a mapping first.")
    else:
        o.show(catwarp.import_data(files, mapping, out=out).summary)
        print(f"The trial table and the account of every row are in {out}")


@app.command()
def export(
    data: o.Data,
    out: o.Out,
    name: Annotated[str, Option(help="The data set's name.")] = "catwarp",
    description: Annotated[str, Option(help="A sentence or two about it.")] = "",
    new_ids: Annotated[
        Path | None, Option(metavar="KEY_FILE", help="Replace the IDs, and keep the key in this private file.")
    ] = None,
    include: Annotated[list[str] | None, Option(help="Also export: text, dates or machines.")] = None,
    design: o.DataDesign = None,
    study: o.Study = None,
) -> None:
    """Write a Psych-DS data set for sharing."""
    about = {"name": name, "description": description, "new_ids": new_ids, "include": include or ()}
    print(f"Wrote {catwarp.export_data(data, out=out, **about, design=design, study=study)}")
