"""The bundled learners. docs/models.md gives their equations."""

from catwarp.simulate.learner import Learner
from catwarp.simulate.learners.alcove import Alcove
from catwarp.simulate.learners.direction_weights import GcmDw
from catwarp.simulate.learners.flexible_weighting import GcmIsw, GcmNw, GcmSw
from catwarp.simulate.learners.gcm import Gcm
from catwarp.simulate.learners.gcm_gamma import GcmGamma
from catwarp.simulate.learners.gcm_gibbs import GcmGibbs
from catwarp.simulate.learners.prototype import Prototype
from catwarp.simulate.learners.region_weights import GcmRw
from catwarp.simulate.learners.rule_experts import RuleExperts
from catwarp.simulate.learners.sustain import Sustain
from catwarp.simulate.learners.value_experts import ValueExperts

BUNDLED: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        GcmNw,
        GcmSw,
        GcmIsw,
        Gcm,
        GcmGamma,
        GcmGibbs,
        Prototype,
        Alcove,
        Sustain,
        GcmDw,
        GcmRw,
        RuleExperts,
        ValueExperts,
    )
}
