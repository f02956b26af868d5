"""Find phrases, nearness, prefixes and words in one field."""
