"""The geometry of the figures that templates draw."""
