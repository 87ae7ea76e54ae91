"""The classic effects of category learning, and the published studies on which models are compared."""
