"""Jobs that mine the text."""
