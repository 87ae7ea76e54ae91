"""How likely are people's responses at any parameter values? This is for users who bring their own sampler."""
