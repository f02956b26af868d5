"""Find pages, sites and passages that are copies of others."""
