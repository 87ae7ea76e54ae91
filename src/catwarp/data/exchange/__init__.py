"""Import from other programs, and export for sharing."""
