"""Simulated participants, and the replay of recorded ones."""
