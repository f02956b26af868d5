"""Score pages for plans, and keep the best."""
