"""How data were collected, as far as the records say. The methods text is written from this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from catwarp.data.dataset import Data
from catwarp.data.records import Record, SimulationRecord
from catwarp.data.session_record import RunRecord, SessionRecord
from catwarp.design.design import Design


@dataclass(frozen=True)
class Procedure:
    """How everyone of one design and one source was run, in any condition."""

    design: Design
    source: str
    is_recorded: bool  # whether catwarp itself ran every participant
    session_designs: list[Design]  # sessions of one design can differ in looks, keys and timing
    runs: list[RunRecord]
    online_sessions: list[SessionRecord]
    n_resumed: int
    simulated_with: list[dict[str, Any]]  # each set of parameter values that made these participants
    varied: dict[str, tuple[float, float]]  # in a rehearsal, the ranges from which each participant's were drawn
    effects: list[str]  # that were then put into those values


def procedures(data: Data) -> list[Procedure]:
    records = defaultdict(list)
    for sequence in data.sequences:
        records[sequence.design.name, sequence.source].append(data.records.get(sequence.key))
    return [_procedure(data.designs[design], source, records[design, source]) for design, source in sorted(records)]


def _procedure(design: Design, source: str, records: Sequence[Record | None]) -> Procedure:
    sessions = [record for record in records if isinstance(record, SessionRecord)]
    distinct_designs = {str(session.design): session.design for session in sessions}
    simulations = {str(each.parameters): each.parameters for each in records if isinstance(each, SimulationRecord)}
    varied = {name: ends for session in sessions for name, ends in session.varied.items()}
    effects = {effect: name for session in sessions for effect, name in session.effects.items()}
    for session in sessions:
        if session.parameters:
            own = [*session.varied, *effects.values()]
            shared = {name: value for name, value in session.parameters.items() if name not in own}
            simulations[str(shared)] = shared
    return Procedure(
        design=design,
        source=source,
        is_recorded=all(isinstance(record, SessionRecord | SimulationRecord) for record in records),
        session_designs=[Design.parse(content, "A session's record") for content in distinct_designs.values()],
        runs=[run for session in sessions for run in session.runs],
        online_sessions=[session for session in sessions if session.online],
        n_resumed=sum(len(session.runs) > 1 for session in sessions),
        simulated_with=list(simulations.values()),
        varied=varied,
        effects=list(effects),
    )
