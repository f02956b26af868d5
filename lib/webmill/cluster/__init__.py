"""Send runs to a cluster."""
