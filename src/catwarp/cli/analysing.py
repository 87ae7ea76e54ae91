"""The commands that answer a question with a page."""

import inspect
import sys
from typing import Any, Literal

import catwarp
from catwarp.cli.deriving import command
from catwarp.cli.printing import print_answer, print_table
from catwarp.errors import CatwarpError


@command("report")
def report(**given: Any) -> None:
    """Write one page that compares participants with models."""
    print_answer(catwarp.report(**given))


@command("fit", "fit_counts", "fit_curves")
def fit(to: Literal["trials", "counts", "curves"] = "trials", **given: Any) -> None:
    """Fit models by maximum likelihood, and compare them.

    Args:
        to: What DATA holds: each participant's trials, a group's counts of test responses, or its learning curves.
    """
    function = getattr(catwarp, "fit" if to == "trials" else f"fit_{to}")
    data = given.pop("data")
    if to == "trials" and "by_condition" in given:
        raise CatwarpError(
            "A fit cannot compare conditions, because pooling people finds differences that are not there. Use"
            f" `catwarp infer --by-condition {given['by_condition'][0]}`."
        )
    for option in given:
        if option not in inspect.signature(function).parameters:
            raise CatwarpError(f"--{option} has no effect in a fit to {to}. Leave it out, or change --to.")
    if to != "trials" and len(data) > 1:
        raise CatwarpError(f"--to {to} takes one file. Join the tables, with a column `design`.")
    result = function(data if to == "trials" else data[0], **given)
    print_table(result.tables.get("comparison", result.fits).dropna(axis=1, how="all"))
    print_answer(result)
    sys.exit(1 if (result.fits["error"] != "").any() else 0)


@command("infer")
def infer(**given: Any) -> None:
    """Estimate populations: do conditions differ, and which model do people follow?"""
    result = catwarp.infer(**given)
    print_answer(result)
    sys.exit(0 if result.trusted else 1)


@command("fit_bounds")
def bounds(**given: Any) -> None:
    """Fit decision bounds to each participant's runs of trials."""
    print_answer(catwarp.fit_bounds(**given))


@command("recover")
def recover(**given: Any) -> None:
    """Find out whether fitting gets known parameters and models back."""
    result = catwarp.recover(**given)
    print_table(result.parameter_recovery)
    print_table(result.model_recovery)
    print_answer(result)


@command("power")
def power(**given: Any) -> None:
    """Find how many participants it takes to find an effect, or to choose the right model."""
    result = catwarp.power(**given)
    print_table(result.sample_size)
    print_answer(result)


@command("search_design")
def search(**given: Any) -> None:
    """Move DESIGN's training items to where two models disagree most."""
    result = catwarp.search_design(**given)
    print_table(result.tables["candidates"])
    print_answer(result)
    print(f"Wrote {result.path.with_name('design.toml')}")


@command("check_effects", n_positional=0)
def effects(**given: Any) -> None:
    """Run models through the classic effects of category learning."""
    result = catwarp.check_effects(**given)
    table = result.tables["effects"]
    print_table(table[["effect", "model", "verdict"]])
    print_answer(result)
    sys.exit(1 if (table["error"] != "").any() else 0)


@command("contest")
def contest(**given: Any) -> None:
    """Score models on seven published studies, leaving out one at a time."""
    result = catwarp.contest(**given)
    print_table(result.tables["contest"])
    print_answer(result)


@command("replicate", n_positional=0)
def replicate(**given: Any) -> None:
    """Compare the models with the people of Aha & Goldstone (1992)."""
    result = catwarp.replicate(**given)
    print_table(result.tables["agreement"][["design", "model", "r", "rmse", "critical_items"]])
    print_answer(result)


@command("decompose", n_positional=0)
def decompose(**given: Any) -> None:
    """Show GCM-gamma as Navarro's mixture of hypotheses."""
    points = [exemplar.split(":") for exemplar in given.pop("exemplars", [])]
    print_answer(catwarp.decompose(points or None, **given))
