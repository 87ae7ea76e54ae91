"""Free parameters, objectives, the optimiser, and the comparison of fitted models."""
