"""Jobs that find copies."""
