"""The learner interface, the choice rule, and the engine that runs a learner."""
