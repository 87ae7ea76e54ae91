"""The stimuli: their geometry, and how figures draw them."""
