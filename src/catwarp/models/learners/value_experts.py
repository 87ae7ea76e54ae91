"""Rule experts whose rules reach only as far as experience does."""

import math

import numpy as np

from catwarp.models.learners.rule_experts import RuleExperts
from catwarp.models.parameters import parameter


class ValueExperts(RuleExperts):
    """Gated experts that each know one dimension's trained values, and are unsure away from them."""

    name = "value-experts"
    source = "catwarp"

    c: float = parameter(
        10.6, "how steeply similarity falls with distance", positive=True, fit=(1, 100), units="1/distance"
    )
    gate_c: float = parameter(
        2.2, "how steeply the gate's similarity falls", positive=True, fit=(0.1, 100), units="1/distance"
    )
    rate: float = parameter(1.1, "the experts' learning rate", fit=(0.01, 20))
    gate_rate: float = parameter(11.5, "the gate's learning rate", fit=(0.01, 20))

    def places_of_units(self, trained_values: np.ndarray) -> np.ndarray:
        return trained_values

    def rule_unit(self, offset: float) -> float:
        return math.exp(-self.c * abs(offset))
