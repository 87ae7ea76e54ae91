"""Statistics of behaviour."""
