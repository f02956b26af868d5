"""The codes that postings can be written in."""
