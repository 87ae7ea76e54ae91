"""Designs, the protocol, the trial table, and sessions with people."""
