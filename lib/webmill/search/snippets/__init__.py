"""Show each hit with a passage of its text."""
