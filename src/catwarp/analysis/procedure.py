"""How a group's data were collected, as far as the records say. A methods paragraph is written from this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analysis.groups import Group, GroupInfo
from catwarp.data.dataset import Data
from catwarp.data.records import RunRecord, SessionRecord, SimulationRecord
from catwarp.design.design import Design


@dataclass(frozen=True)
class Procedure:
    is_recorded: bool  # whether catwarp itself ran every participant
    session_designs: list[Design]  # sessions of one design can differ in looks, keys and timing
    runs: list[RunRecord]
    n_resumed: int
    excluded_by_reason: dict[str, int]
    n_reached_criterion: int | None  # None if that is known of nobody
    median_training_blocks: float

    @property
    def n_excluded(self) -> int:
        return sum(self.excluded_by_reason.values())


def procedure(group: Group, data: Data) -> Procedure:
    records = [data.records.get(sequence.key) for sequence in group.sequences]
    sessions = [record for record in records if isinstance(record, SessionRecord)]
    distinct_designs = {str(session.design): session.design for session in sessions}
    reasons = _reasons_for_exclusion(group.info, data.excluded)
    criterion_is_known = not np.isnan(group.reached_criterion).all()
    return Procedure(
        is_recorded=all(isinstance(record, SessionRecord | SimulationRecord) for record in records),
        session_designs=[Design.parse(content, "A session's record") for content in distinct_designs.values()],
        runs=[run for session in sessions for run in session.runs],
        n_resumed=sum(len(session.runs) > 1 for session in sessions),
        excluded_by_reason=reasons.value_counts().to_dict(),
        n_reached_criterion=int(np.sum(group.reached_criterion == 1)) if criterion_is_known else None,
        median_training_blocks=float(np.median(group.training_blocks)),
    )


def _reasons_for_exclusion(group: GroupInfo, excluded: pd.DataFrame) -> pd.Series:
    """Without the evidence in brackets. An export and a note by hand keep a reason only as text."""
    matches = excluded[["design", "source", "condition"]] == [group.design.name, group.source, group.condition]
    in_group = matches.all(axis=1)
    return excluded["reason"][in_group].astype(str).str.replace(r" \(.*?\)", "", regex=True)
