"""Look after a store: its snapshots, its sources and its files."""
