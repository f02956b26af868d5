"""Jobs that read pages by their layout."""
