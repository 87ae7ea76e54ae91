"""From a learner's evidence to what a participant does. No learner knows which readout follows it."""
