"""Designs as catwarp 0.1 misread them, which live on in the records of its sessions.

It gave a phase of kind "Training", with a capital, the defaults of a test, and it capped `criterion = {}` at one block.
"""

from catwarp.data.records import Record
from catwarp.design.design import Design
from catwarp.design.design_parts import USUAL_CAP, Phase

MISREAD = {"items": (("all",), ("trained",)), "model_answers": ("sampled", "best"), "blocks": (1, USUAL_CAP)}


def was_misread(record: Record, recorded: Design, proper: Design) -> bool:
    """Whether the recorded structure is what 0.1 made of the file that now gives `proper`."""
    if not record.get("software", {}).get("catwarp", "").startswith("0.1."):
        return False
    if recorded.structure == proper.structure or len(recorded.phases) != len(proper.phases):
        return False
    phases = [_corrected(then, now) for then, now in zip(recorded.phases, proper.phases, strict=True)]
    return recorded.changed(phases=phases).structure == proper.structure


def as_misread(proper: Design, recorded: Design) -> Design:
    """Today's design, with the recorded values for what was misread."""
    pairs = zip(proper.phases, recorded.phases, strict=True)
    return proper.changed(phases=[now.model_dump() | then.model_dump(include=set(MISREAD)) for now, then in pairs])


def same_for_people(recorded: Design, proper: Design) -> bool:
    """Of what was misread, people notice only the cap on training."""
    return recorded.most_training_blocks == proper.most_training_blocks


def _corrected(then: Phase, now: Phase) -> dict[str, object]:
    phase = then.model_dump()
    for key, (wrong, right) in MISREAD.items():
        if then.kind == "training" and (phase[key], getattr(now, key)) == (wrong, right):
            phase[key] = right
    return phase
