"""The commands that run, fit and compare models."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import catwarp
from catwarp.cli import options as o
from catwarp.errors import CatwarpError

app = typer.Typer()


@app.command()
def designs(
    design: Annotated[str | None, Argument(metavar="[DESIGN]", help=o.DESIGN)] = None,
    copy: Annotated[Path | None, Option(metavar="FILE", help="Copy DESIGN, or else a commented template.")] = None,
    preview: Annotated[Path | None, Option(metavar="FOLDER", help="Draw DESIGN's stimuli and structure.")] = None,
) -> None:
    """List, copy or preview designs."""
    if copy:
        print(f"Wrote {catwarp.copy_design(design, copy)}")
    if preview and not (design or copy):
        raise CatwarpError("--preview needs a design. Name one, such as aha-goldstone-1.")
    if preview:
        print(f"Wrote {catwarp.preview_design(design or copy, out=preview).path}")
    if not (copy or preview):
        o.show_rows(catwarp.list_designs(design), "{design}: {description}\n    {structure}\n    {source}")


@app.command()
def models(
    model: Annotated[str | None, Argument(metavar="[MODEL]", help=o.MODEL)] = None,
    check: Annotated[bool, Option("--check", help="Test that MODEL keeps the rules of all models.")] = False,
) -> None:
    """List models with their parameters and sources, or check one."""
    for name, rows in catwarp.list_models(model).groupby("model", sort=False):
        if check:
            results = catwarp.check_model(model or name)
            o.show_rows(results, "{model}: {rule}: {result}")
            if not results["passed"].all():
                raise typer.Exit(1)
        else:
            o.show_rows(rows.head(1), "{model}: {description}\n    Source: {source}")
            o.show_rows(rows, "    {parameter:<15} {default:<9} {fitting:<28} {meaning}")


@app.command()
def simulate(
    design: o.Design,
    model: o.Model,
    out: o.Out,
    parameter: o.Parameters = None,
    n: Annotated[int, Option("-n", help="How many participants.")] = 100,
    seed: o.FreshSeed = None,
    trials: Annotated[bool, Option(help="Whether to write trials.csv.")] = True,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Run model participants through a design."""
    result = catwarp.simulate_participants(
        design, model, o.pairs(parameter), n=n, seed=seed, out=out, trials=trials, jobs=jobs, scheduler=scheduler
    )
    print(f"Simulated {n:,} participants of {result.model} with seed {result.seed}. The tables are in {out}")


@app.command()
def predict(
    data: o.Data,
    model: o.Model,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    parameter: o.Parameters = None,
    design: o.DataDesign = None,
    study: o.Study = None,
) -> None:
    """Replay recorded trials through a model."""
    table = catwarp.predict(data, model, o.pairs(parameter), design=design, study=study, out=out)
    print(f"Wrote {len(table):,} trials to {out}")


@app.command()
def fit(
    data: o.Data,
    model: o.Models,
    out: o.Out,
    parameter: o.Parameters = None,
    free: o.Free = None,
    bounds: o.Bounds = None,
    same_responding: o.SameResponding = False,
    design: o.DataDesign = None,
    study: o.Study = None,
    to: Annotated[Literal["trials", "counts", "curves"], Option(help="What DATA holds.")] = "trials",
    phase: Annotated[Literal["training", "test", "both"], Option(help="Whose responses count.")] = "both",
    pooled: Annotated[bool, Option("--pooled", help="One set of parameters for everyone.")] = False,
    by_condition: Annotated[
        list[str] | None, Option(metavar="NAME", help="Pool, but let this parameter differ by condition.")
    ] = None,
    folds: Annotated[int, Option(help="Also cross-validate, in this many folds of trials.")] = 0,
    intervals: Annotated[bool, Option("--intervals", help="Add 95% profile-likelihood intervals.")] = False,
    runs: Annotated[int, Option(help="For counts and curves: simulated participants in a design.")] = 100,
    effort: o.Effort = 1,
    seed: o.Seed = 0,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Fit models by maximum likelihood, and compare them."""
    shared: dict[str, Any] = {"free": free or (), "bounds": o.pairs(bounds), "by_condition": by_condition or ()}
    shared |= {"same_responding": same_responding}
    shared |= {"design": design, "effort": effort, "seed": seed, "out": out, "jobs": jobs, "scheduler": scheduler}
    if to == "trials":
        own = {"study": study, "phase": phase, "pooled": pooled, "folds": folds, "intervals": intervals}
        result = catwarp.fit(data, model, o.pairs(parameter), **shared, **own)
    elif len(data) > 1 or study or folds or phase != "both" or (intervals and to == "curves"):
        raise CatwarpError(f"--to {to} takes one file, and no --study, --phase or --folds; curves no --intervals.")
    elif to == "counts":
        result = catwarp.fit_counts(data[0], model, o.pairs(parameter), **shared, runs=runs, intervals=intervals)
    else:
        result = catwarp.fit_curves(data[0], model, o.pairs(parameter), **shared, runs=runs)
    o.show(result.tables.get("comparison", result.tables["fits"]).dropna(axis=1, how="all"))
    print(f"Wrote {result.path}")
    raise typer.Exit(int((result.tables["fits"]["error"] != "").any()))


@app.command()
def recover(
    design: o.Design,
    model: o.Models,
    out: o.Out,
    parameter: o.Parameters = None,
    free: o.Free = None,
    bounds: o.Bounds = None,
    same_responding: o.SameResponding = False,
    vary: o.Vary = None,
    n: Annotated[int, Option("-n", help="Simulated participants of each model.")] = 30,
    effort: o.Effort = 1,
    seed: o.Seed = 0,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Find out whether fitting gets known parameters and models back."""
    ranges = {"free": free or (), "bounds": o.pairs(bounds), "same_responding": same_responding, "vary": o.pairs(vary)}
    plan = {"n": n, "effort": effort, "seed": seed, "out": out, "jobs": jobs, "scheduler": scheduler}
    result = catwarp.recover(design, model, o.pairs(parameter), **ranges, **plan)
    o.show(result.tables["parameter_recovery"])
    o.show(result.tables["model_recovery"])
    print(f"Wrote {result.path}")


@app.command()
def power(
    designs: Annotated[list[str], Argument(metavar="DESIGN...", help=f"{o.DESIGN} Give several to compare.")],
    model: o.Model,
    rival: Annotated[list[str], Option(help="A model to tell it from. Repeat for more.")],
    out: o.Out,
    parameter: o.Parameters = None,
    free: o.Free = None,
    bounds: o.Bounds = None,
    same_responding: o.SameResponding = False,
    vary: o.Vary = None,
    n: Annotated[int, Option("-n", help="The pool: simulated participants of each model.")] = 100,
    largest: Annotated[int, Option(help="The largest sample size to try.")] = 100,
    rule: Annotated[Literal["aic", "bic", "majority"], Option(help="How the group decides.")] = "aic",
    target: Annotated[float, Option(help="The power wanted.")] = 0.8,
    false_alarms: Annotated[float, Option(help="The most false alarms allowed at a recommended size.")] = 0.05,
    effort: o.Effort = 1,
    seed: o.Seed = 0,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Find how many participants it takes to choose the right model."""
    ranges = {"free": free or (), "bounds": o.pairs(bounds), "same_responding": same_responding, "vary": o.pairs(vary)}
    plan: dict[str, Any] = {"n": n, "largest": largest, "rule": rule, "effort": effort, "seed": seed}
    plan |= {"target": target, "false_alarms": false_alarms}
    result = catwarp.power(
        designs, model, rival, o.pairs(parameter), **ranges, **plan, out=out, jobs=jobs, scheduler=scheduler
    )
    o.show(result.tables["sample_size"])
    print(f"Wrote {result.path}")


@app.command()
def search(
    design: o.Design,
    model: o.Models,
    out: o.Out,
    parameter: o.Parameters = None,
    steps: Annotated[int, Option(help="Training sets tried from each start.")] = 500,
    starts: Annotated[int, Option(help="Independent searches.")] = 4,
    runs: Annotated[int, Option(help="Simulated participants for each training set.")] = 20,
    seed: o.Seed = 0,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Move DESIGN's training items to where two models disagree most."""
    plan = {"steps": steps, "starts": starts, "runs": runs, "seed": seed}
    result = catwarp.search_design(design, model, o.pairs(parameter), **plan, out=out, jobs=jobs, scheduler=scheduler)
    o.show(result.tables["candidates"])
    print(f"Wrote {result.path} and {out / 'design.toml'}")


@app.command()
def decompose(
    out: o.Out,
    exemplars: Annotated[str | None, Option(help="Such as 0,0.1,0.3,1; in two dimensions, 0:0,0.2:0.5.")] = None,
    gamma: Annotated[float, Option(help="How many exemplars a hypothesis samples.")] = 4,
    steepness: Annotated[float, Option("--lambda", help="How steeply similarity falls.")] = 5,
    design: Annotated[str | None, Option(help=f"Take the exemplars from a design. {o.DESIGN}")] = None,
    category: Annotated[str | None, Option(help="The design's category.")] = None,
    figure: Annotated[int | None, Option(help="Take the exemplars and gamma of Navarro's Figure 1 or 2.")] = None,
    w: Annotated[str | None, Option(help="The attention to each dimension, such as 0.7,0.3.")] = None,
    r: Annotated[float, Option(help="The metric: 1 is city-block, 2 Euclidean.")] = 1,
    sample: Annotated[int, Option(help="Draw this many hypotheses instead of listing them all.")] = 0,
    seed: o.Seed = 0,
) -> None:
    """Show GCM-gamma as Navarro's mixture of hypotheses."""
    points = [each.split(":") for each in o.listed(exemplars)] or None
    source = {"design": design, "category": category, "figure": figure}
    metric = {"steepness": steepness, "w": o.listed(w) or None, "r": r}
    print(f"Wrote {catwarp.decompose(points, gamma, **source, **metric, sample=sample, seed=seed, out=out).path}")
