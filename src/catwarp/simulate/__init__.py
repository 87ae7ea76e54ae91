"""Model learners, simulated participants and replay."""
