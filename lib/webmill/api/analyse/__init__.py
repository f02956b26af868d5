"""Ask about a collection's links, copies and categories."""
