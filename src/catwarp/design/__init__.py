"""Designs and studies, the protocol, and keyed randomness."""
