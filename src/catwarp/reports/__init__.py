"""Pages and figures. They show results, and compute none."""
