"""Jobs that store and index pages."""
