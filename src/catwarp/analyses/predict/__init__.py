"""What does a model predict, at given values or at those of a fit? Start at `trials.py` and `estimates.py`."""
