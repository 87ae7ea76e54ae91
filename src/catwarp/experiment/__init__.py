"""Sessions with people."""
