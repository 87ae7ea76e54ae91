"""Runs learners: on recorded trials (`replay.py`, `likelihood.py`), and as simulated participants (`cohort.py`).

A *run* is one learner with one memory: a parameter point, a particle or a participant. `runs.py` starts many at once.
"""
