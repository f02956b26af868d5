"""Worker processes. Nothing here imports an array library, so they can be started at once."""
