"""Bring pages up to date: what has changed, what can be kept, and what must not be lost."""
