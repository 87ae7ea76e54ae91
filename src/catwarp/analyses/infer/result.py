"""What `infer` returns."""

import pandas as pd

from catwarp.prediction.fitted import Fitted


class InferenceResult(Fitted):
    """The Report of `infer`, which can also `predict`, `predict_items` and `simulate`.

    Attributes:
        population: For each model and parameter, the population's median and spread, with their 95% intervals.
        terms: Each term of the formula, with its 95% interval.
        contrasts: The differences between conditions in those medians.
        models: Each model's share of people, and its protected exceedance probability.
        draws: For each model with a free parameter, a DataFrame of the population's posterior draws.
        trusted: Whether the run passed its diagnostics. If it did not, `answer` opens with the remedy.
    """

    draws: dict[str, pd.DataFrame]

    @property
    def population(self) -> pd.DataFrame:
        return self.tables["population"]

    @property
    def terms(self) -> pd.DataFrame:
        return self.tables["terms"]

    @property
    def contrasts(self) -> pd.DataFrame:
        return self.tables["contrasts"]

    @property
    def models(self) -> pd.DataFrame:
        return self.tables["models"]

    @property
    def trusted(self) -> bool:
        return bool(self.models["trusted"].all())
