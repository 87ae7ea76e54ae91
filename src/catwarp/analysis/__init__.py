"""Grids, statistics, fitting, figures and reports."""
