"""What the tag trees of a site's pages have in common: templates and articles."""
