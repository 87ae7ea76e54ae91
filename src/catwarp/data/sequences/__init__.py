"""What each participant did in each condition, as the arrays that models and statistics take."""
