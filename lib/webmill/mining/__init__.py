"""Keywords and frequent termsets."""
