"""The commands that plan a study with simulated participants."""

from typing import Annotated, Literal

from typer import Argument, Option

import catwarp
from catwarp.cli import options
from catwarp.cli.help_text import Commands
from catwarp.cli.printing import print_answer, print_table

app = Commands()


@app.command()
def recover(
    design: options.Design,
    model: options.Models,
    out: options.Out,
    parameter: options.Parameters = None,
    free: options.Free = None,
    bounds: options.Bounds = None,
    same_responding: options.SameResponding = True,
    vary: options.Vary = None,
    n: Annotated[int, Option("-n", help="Simulated participants of each model.")] = 30,
    effort: options.Effort = 1,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find out whether fitting gets known parameters and models back."""
    result = catwarp.recover(
        design,
        model,
        options.by_name(parameter),
        free=free or (),
        bounds=options.by_name(bounds),
        same_responding=same_responding,
        vary=options.by_name(vary),
        n=n,
        effort=effort,
        seed=seed,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    print_table(result.parameter_recovery)
    print_table(result.model_recovery)
    print_answer(result)


@app.command()
def power(
    designs: Annotated[list[str], Argument(metavar="DESIGN", help=f"{options.DESIGN} Give several to compare.")],
    model: options.Model,
    rival: Annotated[list[str], Option(metavar="MODEL", help="A model to tell it from. Repeat for more.")],
    out: options.Out,
    parameter: options.Parameters = None,
    free: options.Free = None,
    bounds: options.Bounds = None,
    same_responding: options.SameResponding = True,
    vary: options.Vary = None,
    n: Annotated[int, Option("-n", help="The pool: simulated participants of each model.")] = 100,
    largest: Annotated[int, Option(help="The largest sample size to try.")] = 100,
    rule: Annotated[Literal["aic", "bic", "majority"], Option(help="How the group decides.")] = "aic",
    target: Annotated[float, Option(help="The power wanted.")] = 0.8,
    false_alarms: Annotated[float, Option(help="The most false alarms allowed at a recommended size.")] = 0.05,
    effort: options.Effort = 1,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find how many participants it takes to choose the right model."""
    result = catwarp.power(
        designs,
        model,
        rival,
        options.by_name(parameter),
        free=free or (),
        bounds=options.by_name(bounds),
        same_responding=same_responding,
        vary=options.by_name(vary),
        n=n,
        largest=largest,
        rule=rule,
        target=target,
        false_alarms=false_alarms,
        effort=effort,
        seed=seed,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    print_table(result.sample_size)
    print_answer(result)


@app.command()
def search(
    design: options.Design,
    model: options.Models,
    out: options.Out,
    parameter: options.Parameters = None,
    steps: Annotated[int, Option(help="Training sets tried from each start.")] = 500,
    starts: Annotated[int, Option(help="Independent searches.")] = 4,
    runs: Annotated[int, Option(help="Simulated participants for each training set.")] = 20,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Move DESIGN's training items to where two models disagree most."""
    result = catwarp.search_design(
        design,
        model,
        options.by_name(parameter),
        steps=steps,
        starts=starts,
        runs=runs,
        seed=seed,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
    )
    print_table(result.tables["candidates"])
    print_answer(result)
    print(f"Wrote {out / 'design.toml'}")
