"""Decision bounds: they describe one person's responses in a run of trials, and learn nothing."""
