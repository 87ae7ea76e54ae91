"""The trial table and its records: reading, exclusions and the daily check."""
