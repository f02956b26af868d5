"""Jobs that mine query logs."""
