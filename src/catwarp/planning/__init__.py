"""Recovery, power and the search for a design."""
