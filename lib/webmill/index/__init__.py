"""Pages, their segments, and the forward and inverted indexes."""
