"""From the usable people that a plan needs to those who must be recruited."""

from typing import NamedTuple

import numpy as np

from catwarp.wording import percent


class Recruiting(NamedTuple):
    for_each_usable: float  # simulated people, by the study's rules
    lost: float  # the share of real people who are expected to be lost besides

    def to_get(self, usable: float) -> float:
        return float(np.ceil(round(usable * self.for_each_usable / (1 - self.lost), 6)))

    def sentences(self, usable: float) -> list[str]:
        excluded = 1 - 1 / self.for_each_usable
        rules = f"The study's rules exclude {percent(excluded) if excluded else 'none'} of the simulated people"
        lost = f", and {percent(self.lost)} of the others are expected to be lost" if self.lost else ""
        return [f"{rules}{lost}, so about {self.to_get(usable):,.0f} must be recruited."]
