"""Navarro's reading of GCM-γ as a Bayesian mixture."""
