"""What any program needs: files, tables, settings and workers."""
