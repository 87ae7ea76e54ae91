"""Whether a participant did the task, and the rules by which a study excludes those who did not."""

from typing import Annotated

import numpy as np
from pydantic import Field

from catwarp.data.trial_table import TrialSequence
from catwarp.design.design_parts import Seconds, Share
from catwarp.design.protocol import count_good_blocks
from catwarp.plumbing.settings import Settings

MIN_TRIALS = 16  # below this, a run of one key is no evidence


class ExclusionRules(Settings):
    """A rule that is left out excludes nobody."""

    missed_criterion: bool = False
    fast_rt: Seconds = 0.15
    fast_share: Share | None = None
    one_key_share: Annotated[float, Field(gt=0.5, le=1)] | None = None

    def or_usual(self) -> "ExclusionRules":
        """What is worth a warning: these rules, and usual ones where these are silent."""
        usual = {"fast_share": 0.1, "one_key_share": 0.95}
        return ExclusionRules.model_validate(usual | self.model_dump(exclude_none=True) | {"missed_criterion": True})

    def broken_by(self, sequence: TrialSequence) -> dict[str, str]:
        """The name of each broken rule, with the evidence."""
        broken = {}
        if self.missed_criterion and reached_criterion(sequence) is False:
            broken["missed criterion"] = f"not reached in {training_blocks(sequence)} blocks"
        timed = sequence.rt[~np.isnan(sequence.rt)]
        if self.fast_share is not None and len(timed) and (fast := np.mean(timed < self.fast_rt)) > self.fast_share:
            broken["fast responses"] = f"{fast:.0%} under {self.fast_rt:g} s"
        for phase, part in ("training", sequence.training), ("test", ~sequence.training):
            responses = sequence.responses[part & (sequence.responses >= 0)]
            if self.one_key_share is not None and len(responses) >= MIN_TRIALS:
                counts = np.bincount(responses)
                if (share := counts.max() / len(responses)) >= self.one_key_share:
                    broken["one key"] = (
                        f"{share:.0%} of {phase} responses are {sequence.design.categories[counts.argmax()]}"
                    )
        return broken


def training_blocks(sequence: TrialSequence) -> int:
    return len(np.unique(sequence.blocks[sequence.training]))


def reached_criterion(sequence: TrialSequence) -> bool | None:
    """None if the design has no criterion, if there are no responses, or if the data stop before that was settled."""
    if np.all(sequence.responses < 0):
        return None
    phases = sequence.design.phases
    verdicts: list[bool | None] = []
    for stage, (phase, pool) in enumerate(zip(phases, sequence.design.pools, strict=True), start=1):
        if not phase.criterion:
            continue
        alone = sum(each.kind == "training" for each in phases) == 1
        own = sequence.training & (alone | (sequence.stages == stage))
        _, block, sizes = np.unique(sequence.blocks[own], return_inverse=True, return_counts=True)
        right = np.bincount(block, sequence.correct[own] == 1, len(sizes))
        good_blocks, best = np.zeros(1, np.int64), 0
        for accuracy in right / np.maximum(sizes, phase.shuffles * len(pool)):  # a part block is not a good one
            good_blocks = count_good_blocks(phase.criterion, good_blocks, accuracy)
            best = max(best, good_blocks[0])
        went_on = own.any() and (not own[-1] or own.sum() >= phase.blocks * phase.shuffles * len(pool))
        verdicts.append(True if best >= phase.criterion.blocks else False if went_on else None)
    return False if False in verdicts else None if None in verdicts or not verdicts else True
