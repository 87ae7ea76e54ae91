"""Finding parameter values, whatever the model and the data."""
