"""Jobs that fetch pages."""
