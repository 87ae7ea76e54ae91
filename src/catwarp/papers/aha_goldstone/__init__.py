"""Aha & Goldstone (1992), Concept learning and flexible weighting."""
