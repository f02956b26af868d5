"""The link graph and PageRank."""
