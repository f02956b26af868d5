"""Answer queries from one snapshot."""
