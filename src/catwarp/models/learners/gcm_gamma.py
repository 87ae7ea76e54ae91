"""GCM-γ as Navarro writes it (Eq. 1 to 3)."""

from catwarp.models.learners.gcm import Gcm


class GcmGamma(Gcm):
    """The GCM with attention inside the power: d = (Σ (w·|Δ|)^r)^(1/r). Navarro's λ is called c."""

    name = "gcm-gamma"
    source = "Navarro (n.d.), Equations 1 to 3"
    source_of_defaults = "those of gcm, because the paper gives no values"

    p = 1.0  # the paper's gradient is always exponential

    def weight(self, i: int) -> float:
        return 1.0

    def stretch(self, i: int) -> float:
        return self.w[i]
