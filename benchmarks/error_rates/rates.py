"""Runs many studies, and says how often each thing happened in them."""

import warnings

import joblib
import pandas as pd
from scipy import stats

import catwarp

STUDIES = 200


def in_many_studies(study, *arguments, n=STUDIES):
    """A row for each study. `study(number, *arguments)` returns a dict of what happened in it."""
    return pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(_quietly)(study, number, *arguments) for number in range(n)))


def _quietly(function, *arguments):
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    return function(*arguments)


def rate(happened):
    """Such as "4.5% (2.4 to 8.3)", with Wilson's 95% interval. Each value is true, false, or a share of one study."""
    happened = pd.Series(happened).dropna().astype(float)
    low, high = stats.binomtest(round(happened.sum()), len(happened)).proportion_ci(method="wilson")
    return f"{happened.mean():.1%} ({100 * low:.1f} to {100 * high:.1f})"


def show(title, studies):
    print(f"{title}: {len(studies)} studies")
    for name, happened in studies.items():
        print(f"    {name}: {rate(happened) if happened.notna().any() else 'never asked'}", flush=True)
