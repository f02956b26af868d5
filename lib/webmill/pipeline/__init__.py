"""Make a store's next snapshot: from its sources, or from an earlier snapshot."""
