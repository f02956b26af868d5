"""Jobs that read local input."""
