"""From the bytes of a page to its text and links."""
