"""Jobs on the link graph."""
