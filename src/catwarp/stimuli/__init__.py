"""The kinds of stimulus: the settings of each, its shapes, and its words for a methods section."""
